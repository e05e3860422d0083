"""Reads a git directory, which needs no work tree."""

import subprocess
from pathlib import Path


class Git:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        if not self.read("rev-parse", "--git-dir"):
            raise SystemExit(f"{directory} is not a git directory: name a bare clone, or a .git")

    def read(self, *arguments: str) -> str:
        """What a command prints, which is nothing for a file or commit that does not exist."""
        return self._run(*arguments).decode()

    def extract(self, folder: Path, tree: str, *paths: str) -> None:
        """Writes a commit or tree into a folder, or only some of its paths, if it exists."""
        if archive := self._run("archive", tree, *paths):
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)

    def _run(self, *arguments: str) -> bytes:
        command = ["git", "--git-dir", self.directory, *arguments]
        return subprocess.run(command, capture_output=True, check=False).stdout
