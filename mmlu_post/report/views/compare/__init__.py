"""What a comparison says to people."""
