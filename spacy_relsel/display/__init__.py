"""Pages and plots, from template files."""
