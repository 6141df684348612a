"""From the bytes of a .csv or .xlsx file to named columns of text."""
