"""Read an answer out of a generated reply."""
