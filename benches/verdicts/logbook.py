"""Has a built helm-logbook judge Secrets, in a database that is thrown away afterwards."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from records import Revision, Secret

# A finding as `helm-logbook findings -o json` prints it.
Finding = dict[str, Any]


def add_judge_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("binary", type=Path, help="a built helm-logbook")
    parser.add_argument("--config", type=Path, help="a policy file to judge with")


@dataclass(frozen=True)
class Judgement:
    """What the judge made of one revision."""

    # In any state.
    findings: list[Finding] = field(default_factory=list)
    # The points of each sign that applied, as `name:strength`, also where there is no finding.
    signs: dict[str, int] = field(default_factory=dict)


def judge(
    binary: Path, secrets: Iterable[Secret], policy: str | None = None
) -> defaultdict[Revision, Judgement]:
    """`policy` is a policy's text."""
    with _scanned(binary, secrets, policy) as (folder, log):
        findings = json.loads(_run(binary, folder, ["findings", "-A", "--state", "all"]).stdout)

    judgements: defaultdict[Revision, Judgement] = defaultdict(Judgement)
    for finding in findings:
        judgements[Revision(finding["namespace"], finding["revision"])].findings.append(finding)
    for line in log.splitlines():
        entry = json.loads(line) if line.startswith("{") else {}
        if entry.get("signs"):
            signs = judgements[Revision(entry["namespace"], entry["revision"])].signs
            for sign in entry["signs"].split(","):
                name, points = sign.split("=")
                signs[name] = int(points)
    return judgements


def query(
    binary: Path, secrets: Iterable[Secret], policy: str | None, sql: str
) -> list[dict[str, Any]]:
    with _scanned(binary, secrets, policy) as (folder, _):
        rows: list[dict[str, Any]] = json.loads(_run(binary, folder, ["query", sql]).stdout)
        return rows


@contextmanager
def _scanned(
    binary: Path, secrets: Iterable[Secret], policy: str | None
) -> Iterator[tuple[Path, str]]:
    """The folder of a database that has recorded `secrets`, and the log of that scan."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        dump = {"apiVersion": "v1", "kind": "List", "items": list(secrets)}
        (folder / "secrets.json").write_text(json.dumps(dump))
        scan = ["scan", "--file", "secrets.json", "--log-signs", "--log-format", "json"]
        if policy is not None:
            (folder / "policy.yaml").write_text(policy)
            scan += ["--config", "policy.yaml"]
        yield folder, _run(binary, folder, scan).stderr


def has_severity(findings: Iterable[Finding], *severities: str) -> bool:
    return any(finding["severity"] in severities for finding in findings)


def _run(binary: Path, folder: Path, arguments: list[str]) -> subprocess.CompletedProcess[str]:
    if not binary.is_file():
        raise SystemExit(f"there is no {binary}: build it with `cargo build --release`")
    # The caller's own namespace, policy or server must not change a score.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("HELM_")}
    result = subprocess.run(
        [binary.absolute(), *arguments, "--db", "logbook.db", "--output", "json"],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    # Status 1 only says that a finding is open.
    if result.returncode not in (0, 1):
        raise SystemExit(f"{arguments[0]} ended with {result.returncode}: {result.stderr.strip()}")
    return result
