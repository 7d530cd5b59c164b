"""What people say of verdicts, and the labels that come of it."""
