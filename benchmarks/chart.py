"""The README's chart."""

import numpy as np


def draw(waits, subtitle, path):
    from matplotlib.figure import Figure

    names = sorted(waits, key=lambda name: -np.median(waits[name]))
    medians, tails = np.transpose([np.percentile(waits[name], [50, 95]) for name in names])
    figure = Figure(figsize=(8, 0.5 * len(names) + 1.1), layout="constrained")
    axes = figure.subplots()
    colours = ["#1f7ae0" if name == "Saykey" else "#9aa4b1" for name in names]
    axes.barh(names, tails, color=colours, alpha=0.3, height=0.6)
    axes.barh(names, medians, color=colours, height=0.6)
    for row, (median, tail) in enumerate(zip(medians, tails, strict=True)):
        axes.annotate(f"{median:.2f} s", (tail, row), (6, 0), textcoords="offset points", va="center")
    axes.set_xlim(0, tails.max() * 1.12)
    axes.set_title(f"From key release to text ({subtitle})", loc="left", fontweight="bold", fontsize=11)
    axes.set_xlabel("seconds: the median, and in pale the 95th percentile")
    axes.tick_params(left=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
