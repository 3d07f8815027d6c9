"""Blocks on the terminal, in Markdown and in HTML, and main tables for other documents."""
