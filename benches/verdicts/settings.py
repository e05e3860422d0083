"""Values to supply to a chart, made up from its defaults."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from records import ValuePath, Values


class Setting(NamedTuple):
    path: ValuePath
    value: bool | int | str

    @property
    def key(self) -> str:
        """The path as it is written for --set, and in a finding."""
        return ".".join(name.replace(".", "\\.") for name in self.path)


def settings_against(defaults: Values, above: ValuePath = ()) -> Iterator[Setting]:
    """Another value of the same type for each default that is a switch, an integer or a line."""
    for name, default in defaults.items():
        path = (*above, name)
        if isinstance(default, dict):
            yield from settings_against(default, path)
        elif isinstance(default, bool):
            yield Setting(path, not default)
        elif isinstance(default, int):
            yield Setting(path, default + 3)
        elif isinstance(default, str) and "\n" not in default:
            yield Setting(path, _another_text(default))


def values_of(settings: list[Setting]) -> Values:
    values: Values = {}
    for path, value in settings:
        parent = values
        for name in path[:-1]:
            parent = parent.setdefault(name, {})
        parent[path[-1]] = value
    return values


def _another_text(text: str) -> str:
    """A quantity such as `512Mi` or `30s` stays one."""
    if quantity := re.fullmatch(r"(\d+)([a-zA-Z]{1,2})", text):
        return f"{int(quantity[1]) + 5}{quantity[2]}"
    return f"{text}x7"
