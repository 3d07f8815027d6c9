"""Answers from anywhere else, as a plain table with a row a question."""
