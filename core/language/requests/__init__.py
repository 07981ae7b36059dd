"""What a message wants of the bot."""
