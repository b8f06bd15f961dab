"""Makes the tables and the plot of docs/performance.md from the results that compare.py saved in benches/results.

A table replaces what stands between the lines `<!-- table NAME -->` and `<!-- end -->`.
"""

import json
import math
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from compare import MATRIX_KIND, OVERHEAD_KINDS, Result

ROOT = Path(__file__).resolve().parent.parent
COLOURS = ["#0072b2", "#56b4e9", "#d55e00", "#e69f00"]
LABEL_WIDTH, OCTAVE_WIDTH, ROW_HEIGHT, TOP = 130, 80, 15, 80


@dataclass
class Run:
    title: str
    devices: list[str]
    results: dict[str, Result]

    def ratios(self) -> dict[str, float]:
        return {name: result.ratio for name, result in self.results.items() if len(result.seconds) > 1}


def load(backend: str, size: str, title: str) -> Run:
    saved = json.loads((ROOT / f"benches/results/{backend}-{size}.json").read_text())
    return Run(title, saved["devices"], {name: Result(**row) for name, row in saved["results"].items()})


def markdown(heads: list[str], rows: list[list[str]], text_columns: int) -> str:
    rules = ["---" if column < text_columns else "---:" for column in range(len(heads))]
    return "".join(f"| {' | '.join(row)} |\n".replace("  ", " ") for row in [heads, rules, *rows])


def cells(run: Run, name: str) -> list[str]:
    known = run.results[name].cells() if name in run.results else []
    return [cell.replace(" us", " µs").removesuffix("x") for cell in [*known, "", "", ""][:3]]


def comparison(pairs: list[tuple[Run, Run]], kinds: dict[str, str], with_small: bool) -> str:
    """Each pair is a run at its machine's full size, and one at the small size."""
    width = 4 if with_small else 3
    heads = [head for full, _ in pairs for head in [f"{full.title}: ours", "peer", "ratio", "small"][:width]]
    rows = [
        [
            f"`{name}`",
            kind,
            *(cell for full, small in pairs for cell in [*cells(full, name), cells(small, name)[2]][:width]),
        ]
        for name, kind in kinds.items()
    ]
    if not set(kinds.values()) & {MATRIX_KIND, *OVERHEAD_KINDS}:
        means = [cell for full, small in pairs for cell in ["", "", mean(full), mean(small)]]
        rows.append(["**geometric mean**", "", *means])
    return markdown(["workload", "kind", *heads], rows, 2)


def mean(run: Run) -> str:
    return (
        f"**{statistics.geometric_mean(result.ratio for result in run.results.values() if result.counts_in_mean):.2f}**"
    )


def plot(runs: list[Run], names: list[str]) -> str:
    """A row for each kernel, with a dot for each run on a logarithmic axis."""
    octaves = [math.log2(ratio) for run in runs for name, ratio in run.ratios().items() if name in names]
    first, last = math.floor(min(octaves)), math.ceil(max(octaves))
    width = max(LABEL_WIDTH + (last - first) * OCTAVE_WIDTH + 30, LABEL_WIDTH + 110 * len(runs))
    bottom = TOP + len(names) * ROW_HEIGHT

    def x_of(ratio: float) -> int:
        return round(LABEL_WIDTH + (math.log2(ratio) - first) * OCTAVE_WIDTH)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom}"',
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABEL_WIDTH}" y="20" font-size="14">Speed beside the peer: right of 1x, ours is faster</text>',
    ]
    for ratio in (2.0**octave for octave in range(first, last + 1)):
        parts.append(f'<path d="M{x_of(ratio)} {TOP - 10}V{bottom}" stroke="{"black" if ratio == 1 else "#ccc"}"/>')
        parts.append(f'<text x="{x_of(ratio)}" y="{TOP - 15}" text-anchor="middle">{ratio:g}x</text>')
    rows = {name: TOP + index * ROW_HEIGHT for index, name in enumerate(names)}
    for name, y in rows.items():
        parts.append(f'<path d="M{LABEL_WIDTH} {y}H{x_of(2.0**last)}" stroke="#eee"/>')
        parts.append(f'<text x="{LABEL_WIDTH - 10}" y="{y + 4}" text-anchor="end">{name}</text>')
    for index, (run, colour) in enumerate(zip(runs, COLOURS, strict=True)):
        x = LABEL_WIDTH + 110 * index
        parts.append(f'<text x="{x + 8}" y="44">{run.title}</text>')
        dots = [(x, 40), *((x_of(ratio), rows[name]) for name, ratio in run.ratios().items() if name in rows)]
        circles = "".join(f'<circle cx="{x}" cy="{y}" r="{4 - index % 2}"/>' for x, y in dots)
        parts.append(f'<g fill="{colour}">{circles}</g>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    pairs = [
        (load(backend, size, title), load(backend, "small", f"{title}, small"))
        for backend, size, title in [("cpu", "medium", "CPU"), ("vulkan", "large", "GPU")]
    ]
    kinds = {name: result.kind for full, _ in pairs for name, result in full.results.items()}
    overheads = {name: kind for name, kind in kinds.items() if kind in OVERHEAD_KINDS}
    matrices = {name: kind for name, kind in kinds.items() if kind == MATRIX_KIND}
    kernels = {name: kind for name, kind in kinds.items() if name not in overheads | matrices}
    tables = {
        "devices": markdown(["columns", "ours", "peer"], [[full.title, *full.devices] for full, _ in pairs], 3),
        "kernels": comparison(pairs, kernels, with_small=True),
        "matrices": comparison(pairs, matrices, with_small=True),
        "overheads": comparison(pairs, overheads, with_small=False),
    }
    page = ROOT / "docs/performance.md"
    marked = re.compile(r"(<!-- table (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(marked.sub(lambda found: found[1] + tables[found[2]] + found[3], page.read_text()))
    page.with_suffix(".svg").write_text(plot([run for pair in pairs for run in pair], [*kernels, *matrices]))


if __name__ == "__main__":
    main()
