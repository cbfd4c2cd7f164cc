"""A tuning result in a notebook."""
