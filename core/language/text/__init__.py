"""A text's layout: sentences, passages, headings and titles."""
