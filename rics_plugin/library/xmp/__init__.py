"""The XMP language, which photos hold inside them and sidecars beside them."""
