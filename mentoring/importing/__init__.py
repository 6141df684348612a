"""Members and sessions from spreadsheets."""
