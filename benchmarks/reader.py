"""Scores and times the reader beside trafilatura and rs-trafilatura.

    python -m benchmarks.reader DATA [--peers PYTHON] [--folds DIR]

The shipped model has seen these pages, so its own row flatters it. The row to quote is the cross-validated
one, from the models that `training.reader_train --folds DIR` writes.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from extractors.reader import main_text
from extractors.reader.model import load_model
from training.reader_data import Sample, read_samples, snippet_score

TYPES = ("article", "documentation", "service", "forum", "product", "collection", "listing")
COLUMNS = ("WCXB", "Scrapinghub", "Snippets", *TYPES, "half lost", "CPU ms")
PARED = (sys.executable, "-m", "pared", "extract", "--jsonl", "--level", "reader", "--view", "text")


def run(command: tuple[str, ...], samples: list[Sample]) -> tuple[list[str], str]:
    """The texts, and the whole command's CPU time a page: its start, its workers and its JSON included."""
    rows = "".join(json.dumps({"id": s.id, "url": s.url, "html": s.html}) + "\n" for s in samples).encode()
    before = _children_cpu()
    output = subprocess.run(command, input=rows, stdout=subprocess.PIPE, check=True).stdout
    texts = [json.loads(line)["text"] for line in output.splitlines()]
    return texts, f"{1000 * (_children_cpu() - before) / len(samples):.1f}"


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def figures(samples: list[Sample], texts: list[str]) -> list[str]:
    """The F1 of each source and of WCXB's page types, then the share of WCXB that loses half its text."""
    found = list(zip(samples, texts, strict=True))
    snippets = [pair for pair in found if pair[0].source == "snippets"]
    scored = [(sample, sample.score(text)) for sample, text in found if sample.source != "snippets"]
    wcxb = [(sample, score) for sample, score in scored if sample.source == "wcxb"]
    groups = [
        wcxb,
        [pair for pair in scored if pair[0].source == "scrapinghub"],
        *([pair for pair in wcxb if pair[0].page_type == kind] for kind in TYPES),
    ]
    means = [f"{fmean(score[2] for _, score in group):.3f}" if group else "" for group in groups]
    means.insert(2, f"{snippet_score(snippets)[2]:.3f}" if snippets else "")
    lost = [score[1] < 0.5 for sample, score in wcxb if sample.text.strip()]
    return [*means, f"{fmean(lost):.1%}" if lost else ""]


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score and time the reader beside its peers.")
    parser.add_argument("data", type=Path, help="the folder of gold pages")
    parser.add_argument("--peers", help="a Python 3.12 that has trafilatura and rs-trafilatura")
    parser.add_argument("--folds", type=Path, help="the folder of cross-validation models")
    arguments = parser.parse_args()
    samples = read_samples(arguments.data)
    show("Extractor", *COLUMNS)
    show(*["---"] * (len(COLUMNS) + 1))
    if arguments.folds:
        texts = [main_text(s.page(), load_model(arguments.folds / f"{s.fold}.npz")) for s in samples]
        show("pared, cross-validated by site", *figures(samples, texts), "")
    commands: dict[str, tuple[str, ...]] = {"pared, on the pages it was trained on": PARED}
    for peer in ("rs-trafilatura", "trafilatura") if arguments.peers else ():
        commands[peer] = (arguments.peers, "-P", str(Path(__file__).with_name("reader_peer.py")), peer)
    for name, command in commands.items():
        texts, cpu = run(command, samples)
        show(name, *figures(samples, texts), cpu)


if __name__ == "__main__":
    main()
