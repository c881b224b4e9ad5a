"""Uses, fits and meanings."""
