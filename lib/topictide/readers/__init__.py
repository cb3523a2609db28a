"""Files, tables and messages to documents and rejects."""
