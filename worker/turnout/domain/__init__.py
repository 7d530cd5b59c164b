"""Turns, threads, readings and verdicts: frozen values that every stage shares."""
