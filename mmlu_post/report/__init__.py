"""Results as files and text. Nothing here computes a statistic, or prints."""
