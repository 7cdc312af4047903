"""Trains cascades of Haar-like rejecters by AdaBoost."""
