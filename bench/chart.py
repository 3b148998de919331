"""Results as an SVG chart."""

from pathlib import Path

from bench.ratios import comparisons
from bench.results import Results

# Text stays text, and the same results give the same bytes.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "thimble", "font.size": 9}


def draw(results: Results, path: Path) -> None:
    import matplotlib  # here, or every Server would import it
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(STYLE)
    rows = comparisons(results)
    columns = list(zip(*rows.values(), strict=True))
    figure = Figure(figsize=(8, 1.2 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    height = 0.84 / len(columns)
    for index, column in enumerate(columns):
        offset = (index - (len(columns) - 1) / 2) * height
        ratios = {place + offset: ratio for place, each in enumerate(column) if (ratio := each.over_fastest())}
        label = f"{column[0].threads} thread{'s' * (column[0].threads > 1)}"
        bars = axes.barh(list(ratios), [ratio - 1 for ratio in ratios.values()], height, left=1, label=label)
        axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios.values()], padding=2, fontsize=7)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.use_sticky_edges = False
    axes.margins(x=0.1)
    axes.set_xlabel("Thimble's speed over that of the fastest right peer")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=len(columns), frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
