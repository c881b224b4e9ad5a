"""Moved; goes when its callers have switched."""

from connote.words.poles import valence_poles as valence_poles
