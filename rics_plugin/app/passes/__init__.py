"""One pass and its steps, which `pipeline` runs in order."""
