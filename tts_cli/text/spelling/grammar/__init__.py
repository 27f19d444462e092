"""What a table cannot say: how a number changes with the words around it. Each is a kind of `Language`."""
