"""`rics watch`"""
