"""Clauses and their moods: from Prolog, or from keywords where it is absent."""
