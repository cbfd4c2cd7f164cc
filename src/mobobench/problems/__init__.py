"""What is optimized: a space, its objectives, and a way to evaluate a point."""
