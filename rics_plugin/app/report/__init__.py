"""The review page: a folder that a browser opens from disk."""
