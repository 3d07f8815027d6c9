"""Get MMLU-Redux or a team's own review, and join it to samples."""
