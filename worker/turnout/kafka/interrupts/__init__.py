"""Early signals of stop orders. They are outside the transaction, and no verdict depends on them."""
