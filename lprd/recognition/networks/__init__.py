"""The default engine's two networks: one finds the corners of text rows, and one reads a row."""
