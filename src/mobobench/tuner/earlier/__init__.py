"""Earlier searches as hints: reading them, keeping what was read, and fitting it to today's problem."""
