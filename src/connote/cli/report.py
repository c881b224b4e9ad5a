"""The command that writes a page to explore."""

COMMANDS = ()
