"""Finding the names of people and companies."""
