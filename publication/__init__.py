"""The published results, and the tables in the docs that follow from them."""
