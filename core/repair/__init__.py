"""Putting a brain right: forgetting, correcting, merging, undoing and erasing."""
