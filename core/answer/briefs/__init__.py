"""All that is known of one page or topic: as a brief, a card, Markdown or data."""
