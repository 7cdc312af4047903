"""Trains the locator and the reader. Needs PyTorch, from the `train` extra."""
