"""Our requests, and the stand-in's answers, against the types of Immich's own client for each version."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.servers import Immich
from tests.servers.setup import agrees, marks_from_server, serving

MODULES = Path(__file__).parents[1] / "node/node_modules"
VERSIONS = ["1.118.0", "1.135.3", "2.7.5", "3.0.3", "3.2.2"]
# JSON has an enum's values, which TypeScript does not take for the enum.
PLAIN = "type Plain<T> = T extends string ? `${T}` : T extends object ? {[K in keyof T]: Plain<T[K]>} : T;"


def routes(client):
    """The client's functions, each with its method, a pattern for its path, and the name of its body."""
    for name, code in re.findall(r"(?ms)^export function (\w+)\((.*?)^\}$", client.read_text()):
        if path := re.search(r'oazapfts\.fetch\w+\(["`](.*?)(\$\{QS|["`])', code):
            pattern = re.sub(r"\$\{encodeURIComponent\((\w+)\)\}", r"(?P<\1>[^/]+)", path[1])
            method, body = re.search(r'method: "(\w+)"', code), re.search(r"body: (\w+)", code)
            yield name, method[1] if method else "GET", f"/api{pattern}", body and body[1]


def statements(sdk, exchanges):
    known = sorted(routes(MODULES / sdk / "build/fetch-client.js"), key=lambda route: "?P" in route[2])
    yield f"import * as sdk from {json.dumps(str(MODULES / sdk / 'build/fetch-client.js'))};\n{PLAIN}"
    for number, (method, path, query, body, _, reply) in enumerate(exchanges):
        name, _, pattern, body_name = next(own for own in known if own[1] == method and re.fullmatch(own[2], path))
        query = {key: json.loads(own) if re.fullmatch(r"\d+|true", own) else own for key, own in query.items()}
        if arguments := re.fullmatch(pattern, path).groupdict() | query | ({body_name: body} if body else {}):
            yield f"const request{number}: Plain<Parameters<typeof sdk.{name}>[0]> = {json.dumps(arguments)};"
        if reply is not None:
            yield f"const reply{number}: Plain<Awaited<ReturnType<typeof sdk.{name}>>> = {json.dumps(reply)};"


@pytest.mark.parametrize("version", VERSIONS)
def test_each_version_is_spoken_to_in_its_own_terms(library, monkeypatch, tmp_path, version):
    with serving(Immich(library.root, tuple(map(int, version.split(".")))), library, monkeypatch) as server:
        name = server.names[5]
        server.favourites, server.albums, server.people = {name}, {"Book": {name}}, {"Grandmother": {name}}
        server[name].tags = {"Trips/2024", "rics-always-keep"}
        library.run()
        monkeypatch.setattr("rics_plugin.hosts.immich.snapshot.FEW", 0)
        assert library.run("--resync")["pinned"] == 1 and agrees(server, library) and len(server[name].tags) == 3
    marks = marks_from_server(library, name)
    assert (marks.pick, marks.albums, [face.x for face in marks.faces]) == (1, {"Book"}, [0.375])

    if not MODULES.is_dir():
        pytest.skip("the types were not checked: run `npm install` in tests/node")
    wrong = ("POST", "/api/search/metadata", {}, {"noSuchField": 1}, 200, None)
    (file := tmp_path / "calls.mts").write_text(
        "\n".join(statements(f"immich-sdk-{version}", [*server.exchanges, wrong]))
    )
    options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--lib", "es2022"]
    result = subprocess.run(["node", MODULES / "typescript/bin/tsc", *options, file], capture_output=True, text=True)
    assert len(re.findall("error TS", result.stdout)) == 1 and "noSuchField" in result.stdout, result.stdout[:3000]
