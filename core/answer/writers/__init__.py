"""The two ways to word an answer: the person's own quotes, or a language model's prose."""
