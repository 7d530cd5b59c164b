"""Step 2: the grammar, the scorer and the encoder. Each gives evidence or an opinion, and decides nothing."""
