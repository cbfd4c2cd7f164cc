"""Each paper's claims, measured on the published results."""
