"""Follows plates from frame to frame and merges their reads: one vote for each vehicle pass."""
