"""Writes the page as one file that holds its own data, style and script."""

import base64
import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from rics_plugin.core.errors import UsageError
from rics_plugin.library.scan import is_clutter

_SOURCES = Path(__file__).parent / "page"
_SCRIPTS = ("library", "pins", "viewer", "summary", "curve", "map", "lists")
_OUR_MARK = b'<meta name="generator" content="rics">'


def check_folder(folder: Path, roots: Sequence[str]) -> None:
    for root in roots:
        if folder.is_relative_to(root) and not any(map(is_clutter, folder.relative_to(root).parts)):
            found = f"--output: found '{folder}', where its thumbnails would be taken for photos"
            raise UsageError(f"{found}; accepted: a folder outside the library")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--output: found '{folder}', which is a file; accepted: a folder")
    if (page := folder / "index.html").exists():
        with page.open("rb") as stream:
            if _OUR_MARK not in stream.read(1000):
                raise UsageError(f"{page}: exists, and is no report of rics; choose another --output")


def write_page(folder: Path, contents: dict[str, Any]) -> Path:
    style = (_SOURCES / "style.css").read_text("utf-8")
    script = "\n".join(['"use strict";', *((_SOURCES / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)])
    # No name can end the element that holds the data, and the browser runs nothing but this very script.
    data = json.dumps(contents, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    policy = f"default-src 'none'; img-src 'self' file: data:; style-src {_hash(style)}; script-src {_hash(script)}"
    template = Template((_SOURCES / "index.html").read_text("utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    temporary = folder / f".index-{os.getpid()}.tmp"
    temporary.write_bytes(template.substitute(policy=policy, style=style, script=script, data=data).encode())
    return temporary.replace(folder / "index.html")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
