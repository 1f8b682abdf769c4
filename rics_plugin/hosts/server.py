"""What a photo server's client can do."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, Protocol

from rics_plugin.config import Settings
from rics_plugin.core.marks import Decision
from rics_plugin.hosts.rest import ServerError


class News(NamedTuple):
    """All by local path."""

    decisions: Mapping[str, Decision]  # of every file that shows a tag
    due: Collection[str]  # the files that the server must be told of; one without a decision has lost its tag
    first_time: bool  # some of them may have a sidecar that the server has never seen


class Server(Protocol):
    notes: list[str]

    def photos(self, favourites: bool = False) -> dict[str, str]:
        """The server's id for each file that it has, by local path."""

    def tell(self, news: News) -> Iterator[str]:
        """Yields each file once the server has been told. One that it has not indexed yet stays due."""

    def clean(self, files: Collection[str], dry_run: bool) -> int:
        """Makes it forget our tags, once they are out of the sidecars of `files`. Returns on how many photos."""


@contextlib.contextmanager
def connected(settings: Settings) -> Iterator[Server]:
    from rics_plugin.hosts.immich import Immich
    from rics_plugin.hosts.photoprism import PhotoPrism

    try:
        yield (Immich if settings.host.name == "immich" else PhotoPrism)(settings)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ServerError(
            f"{settings.host.url}: the answer is not what {settings.host.name} gives ({type(error).__name__})"
        ) from error
