"""The choice itself, on arrays and with no file access."""
