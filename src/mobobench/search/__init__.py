"""Where to look next: initial designs, candidate pools and greedy batches."""
