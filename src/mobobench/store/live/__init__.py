"""What a live run keeps beside its result files."""
