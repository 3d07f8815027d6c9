"""Record what every command writes, and compare two checkouts by it."""
