"""Measuring on labelled turns, and replaying recorded verdicts."""
