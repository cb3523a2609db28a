"""The report: one HTML file that holds its data, script and styles."""
