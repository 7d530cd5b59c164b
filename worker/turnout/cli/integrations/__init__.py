"""Commands that connect other tools to `turnout serve`."""
