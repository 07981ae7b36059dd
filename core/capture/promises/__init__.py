"""Noticing that later words keep, drop or move an open promise."""
