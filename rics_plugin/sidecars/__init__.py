"""XMP, YAML and other programs' side files, behind one `SidecarFormat`."""
