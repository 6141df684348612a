"""Members, and how they sign in and leave."""
