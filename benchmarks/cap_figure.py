"""Draws the paper's figure 6 from measured runs: rate against users, with no extraction and adaptive."""

import math
from statistics import mode

from extractors.levels import Ladder
from monitor.simulation import Run

LEFT, RIGHT, TOP, BOTTOM = 56, 700, 44, 330
HIGHEST = 2  # times the cap
OFF, ADAPTIVE, CAP = "#b45309", "#1d4ed8", "#b91c1c"


def draw(off: dict[int, Run], adaptive: dict[int, Run], cap: int) -> str:
    most = 1.25 * max([*off, *adaptive])

    def x(users: float) -> str:
        return f"{LEFT + 12 + (RIGHT - LEFT - 12) * math.log(users) / math.log(most):.0f}"

    def y(rate: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * rate / cap / HIGHEST:.0f}"

    def text(left: object, top: object, words: object, anchor: str = "middle", colour: str = "#222") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = []
    for half in range(2 * HIGHEST + 1):
        rate = cap * half / 2
        parts += [f'<path d="M{LEFT} {y(rate)}H{RIGHT}" stroke="#ddd"/>']
        parts += [text(LEFT - 8, int(y(rate)) + 4, f"{rate / 1e6:g}", "end")]
    marks = (first * 10**power for power in range(5) for first in (1, 2, 5))
    parts += [text(x(users), BOTTOM + 18, users) for users in marks if users <= most]
    parts += [f'<path d="M{LEFT} {y(cap)}H{RIGHT}" stroke="{CAP}" stroke-width="2" stroke-dasharray="8 5"/>']
    parts += [text(LEFT + 4, int(y(cap)) - 6, "cap", "start", CAP)]
    parts += ['<g clip-path="url(#plot)" fill="none">']
    for runs, colour in (off, OFF), (adaptive, ADAPTIVE):
        means = " ".join(f"{x(users)},{y(run.mean_bps)}" for users, run in runs.items())
        parts += [f'<polyline points="{means}" stroke="{colour}" stroke-width="2"/>']
        for users, run in runs.items():
            parts += [f'<path d="M{x(users)} {y(run.mean_bps)}V{y(run.peak_bps)}m-4 0h8" stroke="{colour}"/>']
            parts += [f'<circle cx="{x(users)}" cy="{y(run.mean_bps)}" r="3.5" fill="{colour}"/>']
    parts += ["</g>"]
    level = None
    for users, run in adaptive.items():
        if level != (level := Ladder().levels[mode(run.ranks)]):
            parts += [text(x(users), BOTTOM + 36, level, colour=ADAPTIVE)]
    parts += [
        text(8, 24, "Mbit/s", "start"),
        text(130, 24, "● no extraction", "start", OFF),
        text(250, 24, "● adaptive", "start", ADAPTIVE),
        text(RIGHT, 24, "dots: mean; bars: 95th percentile of the 10 s mean", "end"),
        text((LEFT + RIGHT) // 2, BOTTOM + 58, "Users, and the level from that number on"),
    ]
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 400" font-family="sans-serif"',
            'font-size="13">',
            "<title>Rate against users, with no extraction and with adaptation</title>",
            '<rect width="720" height="400" fill="#fff"/>',
            f'<clipPath id="plot"><path d="M0 {TOP}H720V400H0z"/></clipPath>',
            *parts,
            "</svg>\n",
        ]
    )
