"""One message to one reply: who is speaking, in which room, to which brain, and what they want."""
