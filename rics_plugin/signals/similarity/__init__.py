"""How alike photos are, by their vectors."""
