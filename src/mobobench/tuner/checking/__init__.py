"""Measuring models again, and what that allows us to say of them."""
