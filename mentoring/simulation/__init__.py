"""Months of operation in virtual time, with faults, and an audit of what came out."""
