"""The CNN, the MaxEnt features and TransE."""
