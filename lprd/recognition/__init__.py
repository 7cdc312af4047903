"""Frames to reads: the cascade framework, its stages and its engines."""
