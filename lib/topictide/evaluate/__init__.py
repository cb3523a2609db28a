"""Scores, and generated streams to score on."""
