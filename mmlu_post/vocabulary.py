"""The names that users pass to `--ignore` and `--allow-mismatch`."""

WARNING_CODES = (
    *("partial_run", "missing_samples", "score_mismatch", "not_test_split", "tied_scores"),
    *("unanswered", "extraction_loss", "near_chance", "letter_bias", "secret_in_logs"),
    *("unexpected_size", "key_mismatch", "few_labels_joined", "unpaired_questions"),
)

# Runs that differ in one of these are not comparable.
BINDING_SETTINGS = (
    *("shots", "variant", "split", "filter", "metric", "generation", "system_instruction"),
    *("chat_template", "prompts"),
)
