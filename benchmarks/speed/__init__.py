"""Time and memory through the interfaces that users call, beside the peers."""
