"""Trains the `negri` engine."""
