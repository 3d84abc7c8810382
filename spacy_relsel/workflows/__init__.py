"""What the commands do with a pipeline, from files to files."""
