"""The types and helpers that all packages share."""
