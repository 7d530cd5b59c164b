"""Commands that need no broker of yours."""
