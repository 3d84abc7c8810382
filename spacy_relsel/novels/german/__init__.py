"""What the package knows of German: its words, names, phrases, speech and rules."""
