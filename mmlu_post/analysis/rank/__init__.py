"""Several models in their order, on each task and on the mean."""
