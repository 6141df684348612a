"""What it takes to live in a program without an event loop, or with a server that forks or reloads."""
