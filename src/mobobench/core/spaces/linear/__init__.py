"""Linear rules, and the search inside those that leave little or no volume."""
