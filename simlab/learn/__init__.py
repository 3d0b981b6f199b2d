"""Players that learn: `expert` by self-play, and `reply` against a field."""
