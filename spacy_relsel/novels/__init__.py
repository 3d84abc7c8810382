"""German novels: character mentions, their relations, and the network that they add up to."""
