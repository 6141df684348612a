"""What pages, listings and health read."""
