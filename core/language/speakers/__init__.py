"""Who says what, in transcripts and quotations."""
