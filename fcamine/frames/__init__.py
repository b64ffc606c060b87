"""The itemset column, its accessor, and the files that results are kept in."""

import sys

from fcamine.frames.accessor import ItemsetAccessor
from fcamine.frames.array import ItemsetArray
from fcamine.frames.dtype import ItemsetDtype
from fcamine.frames.files import read_result, write, write_batches

# pandas has loaded pyarrow if it is installed. pd.read_parquet needs our Arrow type registered.
if sys.modules.get("pyarrow"):
    import fcamine.frames.arrow  # noqa: F401

__all__ = [
    "ItemsetAccessor",
    "ItemsetArray",
    "ItemsetDtype",
    "read_result",
    "write",
    "write_batches",
]
