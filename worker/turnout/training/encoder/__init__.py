"""Fine-tunes the shipped encoder. Only this package needs the `train` extra."""
