"""Wires capture, recognition, voting, hotlists, store, outputs and console into one pipeline."""
