"""Commands that run the Turing test."""

from connote.cli.command import new_app

app = new_app("Test a model against people.")
