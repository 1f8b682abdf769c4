"""A whole first `rics run` beside the paper's pipeline and rclip's recipe, all on every core."""

import shutil
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from PIL import Image

from benchmarks.harness import DATA, workspace
from benchmarks.meter import Row, gigabytes, metered, seconds_of
from rics_plugin.core.workers import core_count
from rics_plugin.library.decode import Decoder
from rics_plugin.models.model import Model
from rics_plugin.signals.reader import PhotoReader

BATCH, LIBRARY_SIZE, ROUNDS = 8, 1000, 2
RAW_BYTES = 25_000_000
Pipeline = Callable[[list[Path]], float]  # gives photos a second


def _pipeline(model: str, resize: int, crop: int, through_onnx: bool) -> Pipeline:
    """Full decode, then the model in float32 with random weights. Its start-up is not counted against it."""
    import onnxruntime
    import timm
    import torch
    from torchvision import transforms

    network = timm.create_model(model, num_classes=0).eval()
    normalise = transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    prepare = transforms.Compose(
        [transforms.Resize(resize), transforms.CenterCrop(crop), transforms.ToTensor(), normalise]
    )
    torch.set_num_threads(core_count())
    if through_onnx:
        exported = torch.onnx.export(network, (torch.zeros(BATCH, 3, crop, crop),), input_names=["x"], verbose=False)
        session = onnxruntime.InferenceSession(exported.model_proto.SerializeToString())

    def run(files: list[Path]) -> None:
        with ThreadPoolExecutor(core_count()) as pool, torch.inference_mode():
            tensors = list(pool.map(lambda file: prepare(Image.open(file).convert("RGB")), files))
            for batch in torch.stack(tensors).split(BATCH):
                session.run(None, {"x": batch.numpy()}) if through_onnx else network(batch)

    def rate(files: list[Path]) -> float:
        files = (files * BATCH)[: BATCH * max(3, len(files) // 4)]
        run(files[:BATCH])
        return len(files) / seconds_of(lambda: run(files))

    return rate


def _rics(files: list[Path]) -> tuple[float, list[int]]:
    """Photos a second, from process start to the last sidecar. Trailing bytes make each copy new content to embed."""
    copies = -(-LIBRARY_SIZE // len(files))
    with workspace() as work:
        for copy in range(copies):
            for file in files:
                with open(shutil.copyfile(file, work.library / f"{copy}-{file.name}"), "ab") as stream:
                    stream.write(b"\0\0\0\x0cfree" + copy.to_bytes(4))
        usage, summary = metered(work, "run", "--keep", "30%"), work.rics("status")
    assert summary["embedded"] == summary["written"] == copies * len(files), summary
    return summary["photos"] / usage.seconds, usage.samples


def _large(pattern: str, folder: Path) -> list[Path]:
    return [file for file in sorted(folder.glob(pattern)) if (size := Image.open(file).size)[0] * size[1] >= 12e6][:48]


def _has_thumbnail(file: Path) -> bool:
    with Image.open(file) as image:
        whole = image.width
        image.draft(None, (168, 168))
        return image.width < whole


def _compared(job: str, target: str, ours: list[float], theirs: list[float]) -> Row:
    ratios = " and ".join(f"{one / other:.1f}x" for one, other in zip(ours, theirs, strict=True))
    return Row(job, target, f"{ratios}: {statistics.mean(ours):.1f} against {statistics.mean(theirs):.1f} a second")


def rows(folder: Path = DATA / "formats") -> Iterator[Row]:
    Model.named("default").prepare()
    jpegs, heics = _large("*.[jJ][pP][gG]", folder), list(filter(_has_thumbnail, _large("*.[hH][eE][iI][cC]", folder)))
    paper = _pipeline("resnext101_32x8d", 256, 224, through_onnx=False)
    rclip = _pipeline("vit_base_patch32_clip_256", 256, 256, through_onnx=True)
    papers, ours, rclips = zip(*((paper(jpegs), _rics(jpegs), rclip(jpegs)) for _ in range(ROUNDS)), strict=True)
    rates = [rate for rate, _ in ours]
    yield _compared("`rics run` on JPEGs of 12 MP and more, against the paper's pipeline", "10x", rates, papers)
    yield _compared("The same, against rclip's recipe", "5x", rates, rclips)
    if heics:
        yield _compared(
            "Phone HEICs with a thumbnail, against the paper's pipeline", "12x", [_rics(heics)[0]], [paper(heics)]
        )
    memory = ours[-1][1]
    early, late = (max(memory[len(memory) * tenth // 10 : len(memory) * (tenth + 1) // 10]) for tenth in (1, 8))
    yield Row(
        "Memory early and late in that index of JPEGs, workers included",
        "flat",
        f"{gigabytes(early)}, {gigabytes(late)}",
    )
    yield from _bytes_read(jpegs, heics)


def _bytes_read(jpegs: list[Path], heics: list[Path]) -> Iterator[Row]:
    """Whole RAWs of that size are not among the samples, so real headers and previews get sensor data of zeros."""
    reader, own = PhotoReader(Decoder(168), None), psutil.Process()
    with workspace() as work:
        work.add(
            DATA / "formats" / name
            for name in ("raw-canon-eos-6d.dng", "raw-partial-canon-r6-pruned.CR3", "raw-pixel-7-test.dng")
        )
        for file in (raws := sorted(work.library.iterdir())):
            with file.open("ab") as stream:
                stream.write(b"\0\0\0\0mdat")
                stream.truncate(RAW_BYTES)
        for kind, files in (
            ("JPEG", jpegs),
            ("HEIC", heics),
            ("DNG", raws[::2]),
            ("RAW that LibRaw cannot open", raws[1:2]),
        ):
            if files and all(reader(str(file)).description for file in files):  # this also loads the decoders
                before = own.io_counters().read_chars
                list(map(reader, map(str, files)))
                read, size = own.io_counters().read_chars - before, sum(file.stat().st_size for file in files)
                yield Row(
                    f"Bytes read per {kind}", "", f"{read / len(files) / 1e6:.1f} of {size / len(files) / 1e6:.1f} MB"
                )
