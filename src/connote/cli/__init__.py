"""The command: arguments in, library calls, tables out."""
