"""Results for people: on the terminal, in Markdown and in HTML."""
