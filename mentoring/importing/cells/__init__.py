"""What the text of a cell means: an amount, a time, a length or a zone."""
