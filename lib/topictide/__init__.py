"""Topic detection and tracking for text streams, on Spark and Delta."""
