"""Commands that trace meaning over time."""

COMMANDS = ()
