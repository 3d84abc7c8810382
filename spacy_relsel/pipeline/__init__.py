"""The pipes, with their candidates, scorer and registered functions."""
