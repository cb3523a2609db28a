"""An output folder: its Delta tables, its settings and its locks."""
