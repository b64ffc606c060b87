"""The ``fcamine`` command.

No module here loads pandas or Numba until a command runs, so that ``--help`` answers at once.
"""

from fcamine.cli.program import main

__all__ = ["main"]
