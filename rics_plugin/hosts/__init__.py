"""One module per photo manager, behind one `Host`."""
