"""Reads and embeds files on all cores, and on the GPU where there is one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rics_plugin.core.progress import track
from rics_plugin.core.workers import Lost, in_workers
from rics_plugin.library.decode import Decoder
from rics_plugin.library.scan import stamp_of
from rics_plugin.models.embedder import gpu_network
from rics_plugin.models.model import Model
from rics_plugin.signals.reader import Reader, Reading
from rics_plugin.store.known import KnownContent
from rics_plugin.store.matrix import FeatureMatrix

BATCH = 32
GPU_WORTHWHILE_FROM = 200
Batch = list[tuple[str, Reading]]


def read_files(reader: Reader, paths: Sequence[str], workers: int) -> Iterator[tuple[str, Reading]]:
    """Giants come last, one at a time."""
    giants: list[str] = []
    for tasks, alone in ((paths, False), (giants, True)):
        work = replace(reader, decoder=replace(reader.decoder, allow_giants=alone))
        for path, result in in_workers(work, tasks, 1 if alone else workers):
            if isinstance(result, Lost):
                yield path, Reading(stamp_of(path), error=result.cause)
            elif result.giant:
                giants.append(path)
            else:
                yield path, result


def embed_files(
    model: Model, paths: Sequence[str], known: KnownContent | None = None, workers: int = 0
) -> Iterator[Batch]:
    """Yields batches in no set order. Content in `known` is only recognised, not decoded."""
    size = model.prepare()
    network = gpu_network(model) if len(paths) >= GPU_WORTHWHILE_FROM else None
    reader, batch = Reader(Decoder(size), None if network else model.onnx_file, known), []
    for done, item in enumerate(track(read_files(reader, paths, workers), "Indexing", len(paths)), 1):
        batch.append(item)
        if len(batch) == BATCH or done == len(paths):
            images = [(reading, reading.image) for _, reading in batch if reading.image is not None]
            if network and images:
                for (reading, _), vector in zip(images, network.embed([image for _, image in images]), strict=True):
                    reading.vector, reading.image = vector, None
            yield batch
            batch = []


def store_vectors(matrix: FeatureMatrix, batch: Batch) -> None:
    matrix.append({own.content: own.vector for _, own in batch if own.content and own.vector is not None})
