"""Turns cameras and video files into frames."""
