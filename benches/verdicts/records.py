"""Helm's release records, the Secrets that carry them, and the JSON Lines files that hold those."""

import base64
import gzip
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

Values = dict[str, Any]
ValuePath = tuple[str, ...]
Record = dict[str, Any]
Secret = dict[str, Any]


class Revision(NamedTuple):
    """Each release here has a namespace of its own, so these two name a revision."""

    namespace: str
    number: int


def revision_of(secret: Secret) -> Revision:
    metadata = secret["metadata"]
    return Revision(metadata["namespace"], int(metadata["labels"]["version"]))


def description_of(revision_number: int) -> str:
    return "Install complete" if revision_number == 1 else "Upgrade complete"


def secret_of(record: Record) -> Secret:
    """The Secret that Helm would write for a record."""
    packed = base64.b64encode(gzip.compress(json.dumps(record).encode(), 6, mtime=0))
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "helm.sh/release.v1",
        "metadata": {
            "name": f"sh.helm.release.v1.{record['name']}.v{record['version']}",
            "namespace": record["namespace"],
            "labels": {
                "owner": "helm",
                "name": record["name"],
                "status": record["info"]["status"],
                "version": str(record["version"]),
            },
        },
        "data": {"release": base64.b64encode(packed).decode()},
    }


def read_lines(file: Path) -> list[Any]:
    with file.open() as lines:
        return [json.loads(line) for line in lines]


def write_lines(file: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """The file appears only once it is whole, so an interrupted run cannot be scored."""
    partial = file.with_name(f"{file.name}.partial")
    with partial.open("w") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)
    partial.rename(file)
