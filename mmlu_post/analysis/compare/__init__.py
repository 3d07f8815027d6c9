"""A baseline against any number of candidates, on any number of tasks."""
