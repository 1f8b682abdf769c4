"""Reads stored decisions back, for `list`, `explain`, `search` and `report`."""
