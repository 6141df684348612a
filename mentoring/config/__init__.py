"""How a process gets its settings, its secrets and its log."""
