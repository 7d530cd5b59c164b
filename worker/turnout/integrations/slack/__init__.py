"""`turnout bridge slack`: Slack's messages become turns, and Turnout's questions become messages."""
