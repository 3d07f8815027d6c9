"""What an audit says to people."""
