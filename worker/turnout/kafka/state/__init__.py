"""Thread state: in memory, restored from its topic, and where a partition resumes."""
