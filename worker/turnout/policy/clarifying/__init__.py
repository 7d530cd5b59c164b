"""Asking back, and reading the answer."""
