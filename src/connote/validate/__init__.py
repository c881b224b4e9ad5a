"""Whether a model can be trusted: against people, other models and benchmark sets."""
