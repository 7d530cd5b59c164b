"""Commands that measure and fit."""
