"""Find the runs under a path and turn each format into a `Run`."""
