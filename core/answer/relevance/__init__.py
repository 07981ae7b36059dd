"""Whether a sentence answers the question, or is only on its subject."""
