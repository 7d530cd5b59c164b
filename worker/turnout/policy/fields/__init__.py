"""What a verdict says besides its route: intent, steps, task and reasons."""
