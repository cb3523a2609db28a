"""Reads the results, without a JVM."""
