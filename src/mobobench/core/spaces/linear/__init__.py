"""The search inside linear rules that leave little or no volume."""
