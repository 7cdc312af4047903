"""Negri and others, "Multiple Clues for License Plate Detection and Recognition" (2010)."""
