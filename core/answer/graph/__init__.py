"""Questions that follow relations from one page to another."""
