"""Leaving and moving: one archive with everything, which either back end reads."""
