"""Runs a pass whenever one is due."""
