"""The one depth-first walk behind all miners. `tree` describes it, and `step` drives it."""
