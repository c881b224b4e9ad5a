"""One module or folder for each research method."""
