"""Draw traces above each other, on one time axis: draw_traces.py TITLE=TRACE.json ... > out.svg"""

import json
import sys
from html import escape
from pathlib import Path
from typing import NamedTuple

WIDTH, LEFT, RIGHT, ROW = 720, 84, 16, 20


class Chunk(NamedTuple):
    worker: int
    begin: float
    end: float


class Run(NamedTuple):
    title: str
    workers: dict[int, str]
    chunks: list[Chunk]

    @property
    def seconds(self) -> float:
        return max(chunk.end for chunk in self.chunks)


def read(argument: str) -> Run:
    title, _, path = argument.partition("=")
    events = json.loads(Path(path).read_text())["traceEvents"]
    names = {e["tid"]: e["args"]["name"].split()[0] for e in events if e["name"] == "thread_name"}
    spans = [e for e in events if e["ph"] == "X"]
    return Run(
        title, names, [Chunk(e["tid"], e["ts"] / 1e6, (e["ts"] + e["dur"]) / 1e6) for e in spans]
    )


def draw(run: Run, top: int, scale: float) -> list[str]:
    heading = f"{escape(run.title)}: {run.seconds:.2f} s"
    shapes = [f'<text x="8" y="{top + 16}" font-weight="bold">{heading}</text>']
    for worker, name in run.workers.items():
        shapes.append(f'<text x="8" y="{top + worker * ROW + 16}">{escape(name)}</text>')
    for worker, begin, end in run.chunks:
        place = f'x="{LEFT + begin * scale:.1f}" y="{top + worker * ROW + 4}"'
        size = f'width="{(end - begin) * scale:.1f}" height="{ROW - 4}"'
        shapes.append(f'<rect {place} {size} fill="#2f7d5b" stroke="white" stroke-width="0.6"/>')
    return shapes


def main(arguments: list[str]) -> None:
    if not arguments:
        sys.exit(__doc__)
    runs = [read(argument) for argument in arguments]
    scale = (WIDTH - LEFT - RIGHT) / max(run.seconds for run in runs)
    shapes, top = [], 4
    for run in runs:
        shapes += draw(run, top, scale)
        top += (len(run.workers) + 1) * ROW + 12
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{top}" fill="white"/>',
        *shapes,
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main(sys.argv[1:])
