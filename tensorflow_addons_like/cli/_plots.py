"""Pictures. Matplotlib is an extra, and is imported only to draw one."""

import importlib.util
import io
import itertools
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _channels, _frames, _output, _report

_KINDS = ("png", "svg", "pdf", "jpg", "jpeg")
_STRIP_FRAMES = 250
_MAX_STRIPS = 6
_MAX_LABELS = 28
_MAX_RIVALS = 3
_LEAST_RIVAL = 0.02
# Heights above the emissions, in their rows.
_WORD_HEIGHT = 2.5
_RIVAL_HEIGHT = 0.95


def _kind(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def check(path: str, inputs: Iterable[str]) -> None:
    """Finds before the work whatever would stop the drawing."""
    if _kind(path) not in _KINDS:
        raise ValueError(f"{path}: a plot's name must end in .png, .svg, .pdf or .jpg")
    _output.check_file(path, inputs)
    if importlib.util.find_spec("matplotlib") is None:
        raise ValueError("--plot needs the extra named plot: pip install matplotlib")


def _new_figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def _save(figure: Any, path: str) -> None:
    picture = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(picture, format=_kind(path))
    if any("missing from" in str(warning.message) for warning in caught):
        _report.warn("the font lacks some characters; set font.family in matplotlibrc")
    with ctc.io.write_atomically(path) as write:
        write(picture.getvalue())


class _Strip(NamedTuple):
    title: str
    start: int
    frame_rate: float | None
    names: list[str]
    probabilities: NDArray[np.float64]  # [names, time]
    words: list[tuple[ctc.Span, list[ctc.Span]]]  # Each with its rivals.

    @property
    def tiers(self) -> tuple[float, float]:
        """Neighbours take turns in two tiers, so that short words do not collide."""
        lower, upper = (
            max((len(rivals) for _, rivals in self.words[first::2]), default=0)
            for first in (0, 1)
        )
        return (
            _WORD_HEIGHT + _RIVAL_HEIGHT * lower,
            _WORD_HEIGHT + _RIVAL_HEIGHT * upper,
        )

    @property
    def headroom(self) -> float:
        return 1.2 + sum(self.tiers)


def _rivals(word: ctc.Span, place: list[ctc.Span]) -> list[ctc.Span]:
    others = (x for x in place if x.text != word.text)
    return [x for x in others if x.confidence >= _LEAST_RIVAL][:_MAX_RIVALS]


class EmissionsPlot:
    """The first items, cut into strips: the likely labels, and the words above."""

    def __init__(self, decoder: ctc.Decoder) -> None:
        options = decoder.options
        self._names = [name.replace(" ", "␣") for name in decoder.labels]
        self._blank = options["blank"]
        self._names[self._blank] = "blank"
        self._input_type = options["input_type"]
        self._strips: list[_Strip] = []
        self._is_cut = False

    def add(
        self,
        item: ctc.io.Item,
        words: Mapping[int, list[ctc.Span]],
        alternatives: Mapping[int, list[list[ctc.Span]]] | None = None,
    ) -> None:
        """The channels' strips for one stretch of time lie one above the other."""
        id = item.id.encode(errors="replace").decode()
        arrays = _channels.emissions(item)
        frames = _frames.count(arrays[item.channels[0]])
        count = -(-frames // _STRIP_FRAMES)
        for i, channel in itertools.product(range(count), arrays):
            if len(self._strips) == _MAX_STRIPS:
                self._is_cut = True
                return
            start, end = frames * i // count, frames * (i + 1) // count
            values = _frames.probabilities(
                arrays[channel], slice(start, end), len(self._names), self._input_type
            )
            peaks = values.max(axis=0)
            peaks[self._blank] = 2
            likely = [k for k in np.argsort(-peaks)[:_MAX_LABELS] if peaks[k] > 0.02]
            rows = sorted(likely, key=lambda k: (k == self._blank, self._names[k]))
            own = words[channel]
            places = alternatives[channel] if alternatives else [[] for _ in own]
            title = id if item.channels == (0,) else f"{id}, channel {channel}"
            self._strips.append(
                _Strip(
                    f"{title} (continued)" if i else title,
                    start,
                    item.frame_rate,
                    [self._names[k] for k in rows],
                    values[:, rows].T,
                    [
                        (word, _rivals(word, place))
                        for word, place in zip(own, places, strict=True)
                        if word.start < end and word.end >= start
                    ],
                )
            )

    def _draw(self, axes: Any, strip: _Strip, frames: int, colours: Any) -> Any:
        rate = strip.frame_rate or 1
        rows, length = strip.probabilities.shape
        left, right = strip.start / rate, (strip.start + length) / rate
        image = axes.imshow(
            strip.probabilities,
            extent=(left, right, rows, 0),
            aspect="auto",
            interpolation="nearest",
            cmap="Greys",
            vmin=0,
            vmax=1,
        )
        for i, (word, rivals) in enumerate(strip.words):
            start, end = max(word.start / rate, left), min(word.end / rate, right)
            colour = colours.to_rgba(word.confidence) if word.aligned else "silver"
            axes.axvspan(start, end, color=colour, alpha=0.15, linewidth=0)
            axes.fill_between([start, end], -0.9, -0.2, color=colour, linewidth=0)
            note = f"{word.confidence:.2f}" if word.aligned else "?"
            middle, bottom = (start + end) / 2, -1.1 - strip.tiers[0] * (i % 2)
            style = {"ha": "center", "va": "bottom", "parse_math": False}
            for rival in reversed(rivals):
                line = f"{rival.text or '∅'} {rival.confidence:.2f}"
                axes.text(middle, bottom, line, size=7, color="firebrick", **style)
                bottom -= _RIVAL_HEIGHT
            axes.text(middle, bottom, f"{word.text}\n{note}", size=8, **style)
        axes.set_xlim(left, left + frames / rate)
        axes.set_ylim(rows, -strip.headroom)
        axes.set_yticks(np.arange(rows) + 0.5, strip.names, size=7, parse_math=False)
        axes.set_title(strip.title, loc="left", size=10, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        return image

    def save(self, path: str) -> None:
        from matplotlib import cm, colors

        if not self._strips:
            _report.warn(f"there are no frames to draw in {path}")
            return
        heights = [0.125 * (len(x.names) + x.headroom) for x in self._strips]
        figure = _new_figure(12, sum(heights) + 0.6 * len(heights) + 0.9)
        *panels, footer = figure.subplots(
            len(heights) + 1, height_ratios=[*heights, 0.12]
        )
        frames = max(strip.probabilities.shape[1] for strip in self._strips)
        colours = cm.ScalarMappable(colors.Normalize(0, 1), "coolwarm_r")
        for axes, strip in zip(panels, self._strips, strict=True):
            image = self._draw(axes, strip, frames, colours)
        units = ["seconds" if x.frame_rate else "frames" for x in self._strips]
        for axes, unit, below in zip(panels, units, [*units[1:], None], strict=True):
            if unit != below:
                axes.set_xlabel(unit)
        footer.set_axis_off()
        for left, scale, title in (
            (0.1, image, "probability of a label"),
            (0.6, colours, "confidence of a word"),
        ):
            place = footer.inset_axes((left, 0, 0.3, 1))
            figure.colorbar(scale, cax=place, orientation="horizontal", label=title)
        _save(figure, path)
        if self._is_cut:
            _report.say(f"{path} shows the start of the input; --id picks other items.")


def save_surface(path: str, tuning: ctc.Tuning, start: Mapping[str, Any]) -> None:
    """Draws the search's grid, with where it began and ended."""
    xs, ys = (sorted(set(axis)) for axis in zip(*tuning.grid, strict=True))
    rates = 100 * np.array([[tuning.grid[x, y] for x in xs] for y in ys])
    figure = _new_figure(8, 5.5)
    axes = figure.subplots()
    # The worst corner would otherwise take up all the colours.
    top = max(float(np.percentile(rates, 75)), rates.min() + 0.01)
    mesh = axes.pcolormesh(xs, ys, rates, shading="nearest", cmap="viridis_r", vmax=top)
    for (row, column), rate in np.ndenumerate(rates):
        colour = "white" if rate > (rates.min() + top) / 2 else "black"
        place = xs[column], ys[row]
        axes.text(*place, f"{rate:.1f}", ha="center", va="center", size=8, color=colour)
    for name, weights, errors, marker, size in (
        ("before", start, tuning.before, "o", 70),
        ("after", tuning.weights, tuning.after, "*", 220),
    ):
        held_out = errors.words if tuning.metric == "word" else errors.characters
        axes.scatter(
            weights["lm_weight"],
            weights["word_bonus"],
            s=size,
            marker=marker,
            color="white" if name == "before" else "red",
            edgecolors="black",
            zorder=4,
            label=f"{name}: {held_out.rate:.2%} on the held-out items",
        )
    axes.set(xlabel="lm_weight", ylabel="word_bonus", xticks=xs, yticks=ys)
    axes.set_title(f"{tuning.metric.capitalize()} error rate on the items tuned on")
    figure.legend(loc="outside lower center", ncols=2)
    figure.colorbar(mesh, label="%", extend="max")
    _save(figure, path)
