"""The report: one HTML file to read and explore."""
