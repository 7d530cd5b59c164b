"""The one driver: loads the rules, calls the models, and keeps each thread's turns in order."""
