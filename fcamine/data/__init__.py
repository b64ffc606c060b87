"""Users' frames, baskets and files, encoded as `Transactions`."""

from fcamine.data.transactions import Transactions, as_transactions

__all__ = ["Transactions", "as_transactions"]
