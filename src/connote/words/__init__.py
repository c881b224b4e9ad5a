"""Turning what a user names (a word, list, file, glob or dictionary category) into words."""
