"""The CNN: its input (`pairs`, `encoding`), its network, and both as a `Classifier`."""
