"""Finding the words that stand for characters."""
