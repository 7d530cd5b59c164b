"""Commands that turn verdicts into labels."""
