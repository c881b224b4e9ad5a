"""Scale documents between two poles, such as emotion and reason (Gennaro and Ash 2022)."""
