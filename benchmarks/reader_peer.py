"""Runs a peer as `pared extract --jsonl --view text` runs. It imports nothing of pared's."""

import json
import sys
from importlib import import_module


def main(name: str) -> None:
    peer = import_module(name.replace("-", "_"))
    for line in sys.stdin.buffer:
        row = json.loads(line)
        if name == "trafilatura":
            text = peer.extract(row["html"], url=row["url"] or None, include_comments=False)
        else:
            text = peer.extract(row["html"], url=row["url"] or None).main_content
        print(json.dumps({"id": row["id"], "text": text or ""}))


if __name__ == "__main__":
    main(sys.argv[1])
