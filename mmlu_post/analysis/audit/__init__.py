"""What one model's runs score, and whether they are sound."""
