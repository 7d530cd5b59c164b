"""`turnout serve`: turns in and verdicts out over HTTP, alone or through Kafka."""
