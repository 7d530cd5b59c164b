"""Turnout on Kafka: the worker, its state, and the clients that the commands use."""
