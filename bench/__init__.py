"""fcamine beside its peers, in one run. Start it with `python -m bench`."""
