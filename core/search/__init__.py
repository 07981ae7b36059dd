"""Keeping the index, and finding the text that fits a query."""
