"""Turn runs and labels into frozen results."""
