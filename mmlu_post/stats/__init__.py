"""Pure functions on counts and arrays. No I/O, and nothing about MMLU."""
