"""From what the user wrote or showed to a match between each interest and each photo."""
