"""What every step shares: runs, benchmarks, subjects and findings."""
