"""Tables. Each is a function that yields `Table`s, and a line in `registry`."""
