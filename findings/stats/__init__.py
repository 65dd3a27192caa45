"""Rates, their intervals and their differences: arrays in, values out. Nothing here knows of Django or of storage."""
