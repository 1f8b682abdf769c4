"""Local stand-ins for PhotoPrism and Immich, written from their source and API descriptions."""

from tests.servers.immich import Immich
from tests.servers.photoprism import PhotoPrism
from tests.servers.stand_in import TOKEN

__all__ = ["TOKEN", "Immich", "PhotoPrism"]
