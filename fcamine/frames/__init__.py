"""The itemset column and its accessor."""

from fcamine.frames.accessor import ItemsetAccessor
from fcamine.frames.array import ItemsetArray
from fcamine.frames.dtype import ItemsetDtype

__all__ = ["ItemsetAccessor", "ItemsetArray", "ItemsetDtype"]
