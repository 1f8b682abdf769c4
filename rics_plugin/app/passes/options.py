"""What one pass is asked to do beyond the config."""

from dataclasses import dataclass

SETTLE_SECONDS = 1.0


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    accept_missing: bool = False
    forget_moved: bool = False
    afresh: bool = False
    second_look: bool = False
    retry_unreadable: bool = False
    resync: bool = False
    is_folder_named: bool = False  # on the command line, in place of the config's library
    hints: frozenset[str] | None = None  # the only files and folders that have changed; None has all looked at
    hooks_only_on_change: bool = False
    settle_seconds: float = SETTLE_SECONDS  # how long a new file must hold still
