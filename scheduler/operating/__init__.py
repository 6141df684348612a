"""What the dashboard and the command line share: the same input, the same actions and the same words."""
