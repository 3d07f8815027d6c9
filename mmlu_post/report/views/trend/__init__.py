"""What a series of checkpoints says to people."""
