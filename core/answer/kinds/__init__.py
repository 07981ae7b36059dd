"""A file for each other kind of question: promises, plans, history, counts, and plain text."""
