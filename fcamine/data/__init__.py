"""Users' frames, baskets and files, encoded as `Transactions`."""

from fcamine.data.files.options import FORMATS
from fcamine.data.files.read import read
from fcamine.data.transactions import Transactions, as_transactions

__all__ = ["FORMATS", "Transactions", "as_transactions", "read"]
