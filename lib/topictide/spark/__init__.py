"""The jobs. No other package imports pyspark."""
