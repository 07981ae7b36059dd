"""Work that nobody waits for: the night, notices, look-ups, health, export and the synced folder."""
