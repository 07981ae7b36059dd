"""Answers from conversations, where they follow a question, say "it", and may be somebody else's."""
