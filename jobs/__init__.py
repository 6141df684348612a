"""The scheduled jobs, one a file. The server finds them at boot."""
