"""Meetings, from calendars, transcripts and pasted minutes."""
