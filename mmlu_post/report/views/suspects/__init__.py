"""What the search for faulty questions says to people."""
