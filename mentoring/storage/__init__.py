"""The database as a whole: backups, restoring, copying, and who has its file open."""
