"""Renders release records with Helm 4, without a cluster."""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

from records import Record


def add_helm_option(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get("HELM4") or shutil.which("helm4") or "helm"
    help_text = "Helm 4 (default: $HELM4, or else helm4 or helm on PATH)"
    parser.add_argument("--helm", default=default, help=help_text)


class Helm:
    def __init__(self, program: str) -> None:
        remedy = "name Helm 4 with --helm or HELM4"
        found = shutil.which(program)
        if found is None:
            raise SystemExit(f"found no program {program}: {remedy}")
        self.program = Path(found).absolute()
        command = [str(self.program), "version", "--short"]
        version = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        if not version.startswith("v4."):
            raise SystemExit(f"{program} has version {version.strip() or 'unknown'}: {remedy}")

    def render(self, folder: Path, arguments: list[str], stdin: str = "") -> Record | None:
        """The record that `helm install ARGUMENTS` would write, or None if Helm refuses."""
        dry_run = ["--dry-run=client", "--no-hooks", "--output=json"]
        result = subprocess.run(
            [self.program, "install", *dry_run, *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            return None
        record: Record = json.loads(result.stdout)
        return record
