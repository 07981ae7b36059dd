"""Single words: tokens, search terms, and the word lists."""
