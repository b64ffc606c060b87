"""The one exception of the package. Bad data and options raise `ValueError` or `TypeError`."""


class ResultTooLarge(MemoryError):
    """The result would pass `max_memory`. The message names the options that would shrink it."""
