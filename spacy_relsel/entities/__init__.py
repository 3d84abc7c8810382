"""Finding the arguments of relations in raw text: names, their types, and references to people."""
