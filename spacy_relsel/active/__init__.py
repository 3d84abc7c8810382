"""Labelling rounds: pick sentences by uncertainty, have people label them, learn, repeat."""
