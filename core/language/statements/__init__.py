"""What a text tells: relations, promises, events and minutes."""
