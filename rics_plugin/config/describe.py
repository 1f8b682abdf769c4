"""The sample config, written from the schema."""

import textwrap
from collections.abc import Iterator

import yaml

from rics_plugin.config.schema import Section, Settings


def sample_config(library: str = "~/Pictures") -> str:
    header = "# Settings for rics. Only library is needed; remove the # before a key to change it.\n"
    chosen = yaml.safe_dump({"library": library}, allow_unicode=True, width=float("inf")).rstrip()
    return "\n".join([header, *_sample_lines(Settings, chosen, "")]).rstrip() + "\n"


def _sample_lines(section: type[Section], library_line: str, indent: str) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield f"{name}:"
            yield from _sample_lines(type(field.default), library_line, indent + "  ")
        else:
            comment = f"{field.description} Accepts {field.title}."
            yield textwrap.fill(comment, 100, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## ")
            yield library_line if name == "library" else f"{indent}#{name}: {(field.examples or [])[0]}"
        if not indent:
            yield ""
