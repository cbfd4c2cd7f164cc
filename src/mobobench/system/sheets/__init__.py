"""Tables as people and other tools write them: their columns, numbers, states and values."""
