"""Phone calls and speech."""
