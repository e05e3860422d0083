"""Counts how many of the texts that real teams supply are masked, in whole or in part.

A text counts once for each release and path at which it stands, however many revisions keep it.
Ends with status 1 if the share is too high.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from corpus import REAL_BRANCH
from logbook import add_judge_arguments, query
from records import read_lines

MASK = "<masked:"
SUPPLIED = "SELECT DISTINCT namespace, path, value FROM revision_values WHERE origin <> 'default'"


class Text(NamedTuple):
    namespace: str
    path: str
    shown: str


def texts_in(namespace: str, path: str, value: Any) -> Iterator[Text]:
    if isinstance(value, str) and value:
        yield Text(namespace, path, value)
    elif isinstance(value, list):
        for entry in value:
            yield from texts_in(namespace, f"{path}[]", entry)
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from texts_in(namespace, f"{path}.{key}", entry)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_judge_arguments(parser)
    parser.add_argument("corpus", type=Path, help="a file from make_corpus.py")
    most = "the share of texts that may be masked (default: 0.12)"
    parser.add_argument("--most", type=float, default=0.12, help=most)
    parser.add_argument("--list", action="store_true", help="list each masked text")
    options = parser.parse_args()

    policy = options.config.read_text() if options.config else None
    secrets = [row["secret"] for row in read_lines(options.corpus) if row["branch"] == REAL_BRANCH]
    texts: set[Text] = set()
    for row in query(options.binary, secrets, policy, SUPPLIED):
        texts.update(texts_in(row["namespace"], row["path"], json.loads(row["value"])))
    if not texts:
        raise SystemExit(f"{options.corpus} supplies no text")

    masked = sorted(text for text in texts if MASK in text.shown)
    if options.list:
        for text in masked:
            print(text.namespace, text.path, json.dumps(text.shown))
    share = len(masked) / len(texts)
    print(f"{len(masked)} of {len(texts)} texts masked: {share:.2%} (at most {options.most:.0%})")
    return int(share > options.most)


if __name__ == "__main__":
    sys.exit(main())
