"""What a brain knows: what is true when, its pages, and whom a name means."""
