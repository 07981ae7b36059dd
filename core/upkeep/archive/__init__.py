"""Export and restore: one archive with everything, which either back end reads."""
