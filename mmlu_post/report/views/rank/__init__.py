"""What a ranking says to people."""
