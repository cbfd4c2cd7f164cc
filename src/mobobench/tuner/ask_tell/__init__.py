"""The parts of `Optimizer`: its arguments, its storage, and held parameters."""
