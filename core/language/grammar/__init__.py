"""From a text to parsed sentences."""
