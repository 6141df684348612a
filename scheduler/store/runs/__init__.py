"""The ledger's runs, from being queued to being pruned."""
