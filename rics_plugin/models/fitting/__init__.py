"""Fits the interest head. Only `rics fit` comes here."""
