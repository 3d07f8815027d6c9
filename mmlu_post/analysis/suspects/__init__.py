"""Which unreviewed questions are probably faulty."""
