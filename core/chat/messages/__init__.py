"""What chats deliver beside plain text: files, edits, threads, bursts of forwards and overheard talk."""
