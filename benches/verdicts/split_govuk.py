"""Rewrites the history of alphagov/govuk-helm-charts into the layout of plans/govuk.json.

That team keeps one file for each environment, which is cut into one for each application. The
edits and their dates stay its own.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator

import yaml

from git import Git

SINCE = "2024-01-01T00:00:00Z"
CHART = "charts/generic-govuk-app/"
FILES = {
    name: f"charts/app-config/values-{name}.yaml"
    for name in ("integration", "staging", "production")
}

# The text of each file, by its path.
Tree = dict[str, str]


def split(environment: str, text: str) -> Tree:
    try:
        values = yaml.safe_load(text)
    except yaml.YAMLError:
        return {}
    if not values:
        return {}
    documents = {}
    for app in values.pop("govukApplications"):
        if "chartPath" not in app:
            name = app["name"]
            image = {"repository": name, "tag": "v1"}
            own = {"repoName": app.get("repoName", name), "appImage": image}
            documents[f"apps/{name}/values-{environment}.yaml"] = own | (
                app.get("helmValues") or {}
            )
    common = {key: value for key, value in values.items() if not key.startswith("_")}
    documents[f"common/{environment}.yaml"] = common
    return {path: json.dumps(tree, indent=1, default=str) for path, tree in documents.items()}


def trees(git: Git) -> Iterator[tuple[str, Tree]]:
    """The time of each commit, and all files after it."""
    options = ["--first-parent", "-m", "--reverse", "--name-only", "--format=%x00%H %ct"]
    log = git.read("log", *options, "--since", SINCE, "--", CHART, *FILES.values())
    chart: Tree = {}
    values: Tree = {}
    for number, (commit, time, *changed) in enumerate(map(str.split, log.split("\0")[1:])):
        if number == 0 or any(path.startswith(CHART) for path in changed):
            paths = git.read("ls-tree", "-r", "--name-only", commit, CHART).split()
            chart = {
                path.replace(CHART, "chart/"): git.read("show", f"{commit}:{path}")
                for path in paths
            }
        for environment, file in FILES.items():
            if number == 0 or file in changed:
                values |= split(environment, git.read("show", f"{commit}:{file}"))
        yield time, chart | values


def commits(history: Iterator[tuple[str, Tree]]) -> Iterator[str]:
    """As `git fast-import` reads them."""
    before: Tree = {}
    for time, tree in history:
        if tree == before:
            continue
        yield f"commit refs/heads/main\ncommitter none <none@example.org> {time} +0000\ndata 0\n"
        yield from (f"D {path}\n" for path in before.keys() - tree.keys())
        for path, text in tree.items():
            if before.get(path) != text:
                yield f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
        before = tree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git_dir", help="a bare clone of the repository")
    parser.add_argument("out", help="the bare repository to make")
    options = parser.parse_args()
    stream = "".join(commits(trees(Git(options.git_dir)))).encode()
    subprocess.run(["git", "init", "--quiet", "--bare", "-b", "main", options.out], check=True)
    importer = ["git", "--git-dir", options.out, "fast-import", "--quiet"]
    subprocess.run(importer, input=stream, check=True)


if __name__ == "__main__":
    main()
