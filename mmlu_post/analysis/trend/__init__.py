"""How a model's scores move over its checkpoints."""
