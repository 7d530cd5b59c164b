"""JSON, CloudEvents and files: records in, verdicts and state out."""
