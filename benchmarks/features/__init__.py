"""Every public feature, through Python and the command, on a small and a large input."""
