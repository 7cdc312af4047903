"""Rendered vehicle passes: for calibrating the vote, and for the demo."""
