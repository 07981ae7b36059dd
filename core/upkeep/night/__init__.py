"""The night's upkeep. Its phases are listed in routine.py."""
