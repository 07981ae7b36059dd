"""Files, chat histories, bookmarks and feeds."""
