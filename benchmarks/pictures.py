"""How close pictures stay to the originals, at the size that the page shows them.

    python -m benchmarks.pictures DIR ziproxy far:lean far:no-scripts

DIR is the folder that a run of `benchmarks.page_loads` names. Every raster `<img>` of at least 32 CSS pixels
a side that all routes loaded is scaled to its box, on a screen of twice the density, and compared with the
direct load's by SSIMULACRA 2. That sees colour too: 90 cannot be told from the original, 70 is good, 50 fair
and 30 poor. Each route's mean is printed, and the mean of its worst tenth.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from statistics import mean

from PIL import Image, ImageOps, UnidentifiedImageError
from ssimulacra2 import compute_ssimulacra2

from benchmarks.page_loads import read
from extractors.images.decode import pixels

DENSITY = 2


def displayed(data: bytes, size: tuple[int, int], fit: str) -> BytesIO:
    """A file of the picture as its box shows it on a white page."""
    picture = pixels(Image.open(BytesIO(data))).convert("RGBA")
    opaque = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    place = {"cover": ImageOps.fit, "contain": ImageOps.pad}.get(fit, Image.Image.resize)
    place(opaque, size, Image.Resampling.BICUBIC).save(file := BytesIO(), "BMP")
    return file


def loaded(out: Path, via: str, name: str) -> dict[tuple[str, int], dict]:
    """The raster pictures that one load drew, with their bytes, by their `src` and its count so far."""
    load = read(out, via, name)
    bodies = {row["url"]: row["body"] for row in load["requests"] if "body" in row}
    found, seen = {}, Counter()
    for one in load["pictures"]:
        name = one["src"] or one["url"]
        seen[name] += 1
        if one["url"] in bodies and one["drawn"] and one["natural"] > 8:
            data = (out / "bodies" / bodies[one["url"]]).read_bytes()
            try:
                Image.open(BytesIO(data))
            except UnidentifiedImageError:
                continue
            found[name, seen[name]] = one | {"data": data, "zoom": load["zoom"]}
    return found


def box(picture: dict) -> tuple[int, int]:
    """A page laid out for a desktop is zoomed out to fit, but is judged at no less than its CSS pixels."""
    scale = max(1, DENSITY * picture["zoom"])
    return round(picture["width"] * scale), round(picture["height"] * scale)


def common(out: Path, routes: list[str]) -> Iterator[tuple[dict, list[bytes]]]:
    for name in sorted(set.intersection(*({p.stem for p in (out / via).glob("*.json")} for via in routes))):
        loads = [loaded(out, via, name) for via in routes]
        for src, picture in loaded(out, "direct", name).items():
            if min(picture["width"], picture["height"]) >= 32 and all(src in load for load in loads):
                yield picture, [load[src]["data"] for load in loads]


def likeness(picture: dict, data: bytes) -> float:
    if data == picture["data"]:
        return 100
    return compute_ssimulacra2(
        *(displayed(one, box(picture), picture["fit"]) for one in (picture["data"], data))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("via", nargs="+")
    args = parser.parse_args()
    rows = list(common(args.out, args.via))
    print(f"{len(rows)} pictures, {sum(len(picture['data']) for picture, _ in rows) / 1000:.0f} kB direct")
    for at, via in enumerate(args.via):
        scores = sorted(likeness(picture, sent[at]) for picture, sent in rows)
        size, worst = sum(len(sent[at]) for _, sent in rows), scores[: max(1, len(scores) // 10)]
        figures = f"mean {mean(scores):.1f}, worst tenth {mean(worst):.1f}, tenth percentile {worst[-1]:.1f}"
        print(f"{via:11} {size / 1000:.0f} kB; {figures}", flush=True)


if __name__ == "__main__":
    main()
