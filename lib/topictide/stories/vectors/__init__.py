"""AFTER-Streams and RINO-Streams on numeric vectors."""
