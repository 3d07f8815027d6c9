"""What each result says to people, as blocks of text, tables and charts."""
