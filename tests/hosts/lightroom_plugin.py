"""Runs the plug-in's menu item against a stand-in for Lightroom's SDK."""

import shutil
import subprocess
from pathlib import Path

import pytest

LUA = next(filter(None, map(shutil.which, ("lua5.1", "luajit", "lua"))), None)  # Lightroom has 5.1
needs_lua = pytest.mark.skipif(not LUA, reason="Lua is not installed")


def _literal(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"[{_literal(key)}]={_literal(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ",".join(map(_literal, value)) + "}"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return str(value).lower()


def update_collections(plugin, photos, collections=None, is_busy=False):
    """`photos` has each one's raw metadata by name. Gives the names in each collection, and any message or error."""
    listed = [{"name": name, "uuid": name} | fields for name, fields in photos.items()]
    scene = _literal({"photos": listed, "collections": collections or {}, "isBusy": is_busy})
    command = [LUA, Path(__file__).with_name("lightroom_sdk.lua"), plugin]
    lines = subprocess.check_output(command, input=f"return {scene}", text=True).splitlines()
    return {
        key: " ".join(rest) if key in ("message", "error") else {listed[int(own) - 1]["name"] for own in rest if own}
        for key, *rest in (line.split("\t") for line in lines)
    }
