"""Has a built helm-logbook judge Secrets, in a database that is thrown away afterwards."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from records import Revision, Secret

# A finding as `helm-logbook findings -o json` prints it.
Finding = dict[str, Any]


def add_judge_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("binary", type=Path, help="a built helm-logbook")
    parser.add_argument("--config", type=Path, help="a policy file to judge with")


def findings_by_revision(
    binary: Path, secrets: Iterable[Secret], policy: str | None = None
) -> dict[Revision, list[Finding]]:
    """The findings in any state, of each revision that has some. `policy` is a policy's text."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        dump = {"apiVersion": "v1", "kind": "List", "items": list(secrets)}
        (folder / "secrets.json").write_text(json.dumps(dump))
        scan = ["scan", "--file", "secrets.json"]
        if policy is not None:
            (folder / "policy.yaml").write_text(policy)
            scan += ["--config", "policy.yaml"]
        _run(binary, folder, scan)
        findings = json.loads(_run(binary, folder, ["findings", "-A", "--state", "all"]))

    by_revision = defaultdict(list)
    for finding in findings:
        by_revision[Revision(finding["namespace"], finding["revision"])].append(finding)
    return dict(by_revision)


def has_severity(findings: Iterable[Finding], *severities: str) -> bool:
    return any(finding["severity"] in severities for finding in findings)


def _run(binary: Path, folder: Path, arguments: list[str]) -> str:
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
    return result.stdout
