"""Rebuilds the weights from the examples. Nothing here runs while screening."""
