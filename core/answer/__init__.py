"""From a question to a cited answer, or to "I don't know". Nothing here writes."""
