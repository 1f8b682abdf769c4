"""What is measured of a photo."""
