"""`turnout hook`. It runs before every prompt, so nothing here may import a library that is slow to load."""
