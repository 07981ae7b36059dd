"""Saving words, and reading them for facts, people and promises."""
