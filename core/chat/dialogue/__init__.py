"""What a message asks for and the reply to it: receipts, repairs asked for in words, and offers."""
