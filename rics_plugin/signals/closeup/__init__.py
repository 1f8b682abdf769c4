"""Looks closely at photos that seem alike. All of it runs in worker processes."""
