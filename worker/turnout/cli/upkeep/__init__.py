"""Commands that install and check."""
