"""Connects the places where people talk to agents with `turnout serve`."""
