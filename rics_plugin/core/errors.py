"""Errors that users see as a message instead of a traceback."""


class RicsError(Exception):
    """The job cannot be done. The message names the cause and the remedy."""

    exit_status = 1


class UsageError(RicsError):
    """The call or the config is wrong."""

    exit_status = 2


class NotOwnerError(UsageError):
    """Another library tags these photos."""


class DamagedStateError(RicsError):
    """A pass sets the damaged part aside and starts again."""


class HostError(RicsError):
    """The photo manager cannot be read or reached."""


class HeldBackError(Exception):
    """Tagging this photo could cost the user something."""


class BadFileError(Exception):
    """One file cannot be used. The caller adds its name and carries on with the rest."""


class BadSidecarError(Exception):
    """Its arguments are the sidecar's path and the cause."""


class ChangedMeanwhileError(Exception):
    """Another program wrote the sidecar after we read it."""


def cause(error: BaseException) -> str:
    """The error's text, without the errno and file name that OSError adds."""
    return getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
