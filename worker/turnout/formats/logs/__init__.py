"""The logs that people already have, read as turns: one module for each kind."""
