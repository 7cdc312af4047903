"""Rendering, datasets, evaluation and the training of every model."""
