"""What the platform serves over HTTP."""
