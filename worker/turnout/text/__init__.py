"""Step 1: whose words these are, and their tokens."""
