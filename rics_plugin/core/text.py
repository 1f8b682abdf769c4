"""The one check on text that comes from the config or the command line."""


def usable_text(text: str) -> str:
    """Refuses what no file name, command or database can hold. Escapes for the bytes of an odd file name pass."""
    try:
        if b"\0" not in text.encode(errors="surrogateescape"):
            return text
    except UnicodeEncodeError:
        pass
    raise ValueError("text without a NUL or any other character that cannot be encoded")
