"""Boxes of text and the edges between them, drawn with Matplotlib. A data unit is a point."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection, PathCollection, PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, FancyBboxPatch, Patch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from fcamine.pictures.layout import POINTS_PER_INCH, layered
from fcamine.pictures.text import Line

LINE_HEIGHT, PADDING, MARGIN, DOT = 11.5, 4.0, 8.0, 9.0
INK, EDGE, FILL, HIGHLIGHT = "#1c2733", "#7b8794", "#f3f6fa", "#ffeeba"
_STYLES: dict[str, tuple[dict[str, Any], str]] = {
    "items": ({"size": 9, "weight": "bold"}, INK),
    "measure": ({"size": 8}, INK),
    "note": ({"size": 8, "style": "italic"}, "#1f5591"),
    "caption": ({"size": 11}, INK),
}


class _ScaledText(Text):
    """Text that grows and shrinks with its box, in axes of any size and at any zoom."""

    size_in_data: float

    def draw(self, renderer: Any) -> None:
        self._follow_scale()
        super().draw(renderer)

    def get_window_extent(self, *args: Any, **kwargs: Any) -> Any:
        self._follow_scale()
        return super().get_window_extent(*args, **kwargs)

    def _follow_scale(self) -> None:
        assert self.figure
        pixels = self.get_transform().get_matrix()[0, 0]
        size = self.size_in_data * pixels * POINTS_PER_INCH / self.figure.dpi
        self.get_fontproperties().set_size(round(size, 2))


def draw_graph(
    boxes: Sequence[list[Line]],
    edges: Sequence[tuple[int, int]],
    caption: str,
    fills: Sequence[Any],
    ax: Axes | None,
    arrows_into: range | None = None,
) -> Axes:
    """Draw from top to bottom, or with arrows from left to right. A box with no text is a dot."""
    fonts = {style: FontProperties(**font) for style, (font, _) in _STYLES.items()}

    @cache
    def width_of(line: Line) -> float:
        width = text_to_path.get_text_width_height_descent(line.text, fonts[line.style], False)[0]
        return 1.05 * width  # hinting widens text on coarse screens

    sizes = np.reshape([_size([width_of(line) for line in box]) for box in boxes], (-1, 2))
    centres, routes = layered(sizes, edges, sideways=arrows_into is not None)
    corners = np.concatenate([centres - sizes / 2, centres + sizes / 2, *routes, [[0, 0]]])
    low, high = corners.min(axis=0), corners.max(axis=0)

    columns = max(45, int(high[0] - low[0]) // 7)
    footer = [Line(text, "caption") for text in textwrap.wrap(caption, columns)]
    middle, top_of_footer = (low[0] + high[0]) / 2, low[1] - MARGIN
    reach = max([high[0] - low[0], *map(width_of, footer)]) / 2
    bottom = top_of_footer - 1.3 * LINE_HEIGHT * len(footer)
    ax = _blank_axes(ax, middle - reach - MARGIN, middle + reach + MARGIN, bottom, high[1] + MARGIN)

    curves = [Path(route, [Path.MOVETO] + [Path.CURVE4] * (len(route) - 1)) for route in routes]
    ax.add_collection(PathCollection(curves, facecolors="none", edgecolors=EDGE, linewidths=0.8))
    if arrows_into:
        tips = [_tip(r) for r, edge in zip(routes, edges, strict=True) if edge[1] in arrows_into]
        ax.add_collection(PolyCollection(tips, facecolors=EDGE, linewidths=0))
    shapes = list(map(_shape, boxes, centres, sizes))
    ax.add_collection(PatchCollection(shapes, facecolors=fills, edgecolors=INK, linewidths=0.7))

    dividers = []
    for box, (x, y), (width, height) in zip(boxes, centres, sizes, strict=True):
        top = y + height / 2 - PADDING
        for row, line in enumerate(box):
            _write(ax, line, fonts, x, top - row * LINE_HEIGHT)
            if row and line.style == "note" and box[row - 1].style != "note":
                level = top - row * LINE_HEIGHT
                dividers.append([(x - width / 2, level), (x + width / 2, level)])
    ax.add_collection(LineCollection(dividers, colors="#c5ced8", linewidths=0.5))
    for row, line in enumerate(footer):
        _write(ax, line, fonts, middle, top_of_footer - 1.2 * row * LINE_HEIGHT)
    return ax


def _size(widths: list[float]) -> tuple[float, float]:
    if not widths:
        return DOT, DOT
    return max(widths) + 3 * PADDING, len(widths) * LINE_HEIGHT + 2 * PADDING


def _blank_axes(ax: Axes | None, left: float, right: float, bottom: float, top: float) -> Axes:
    if ax is None:
        inches = (right - left) / POINTS_PER_INCH, (top - bottom) / POINTS_PER_INCH
        ax = plt.figure(figsize=inches, facecolor="white", layout="none").add_axes((0, 0, 1, 1))
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    return ax


def _shape(box: list[Line], centre: np.ndarray, size: np.ndarray) -> Patch:
    if not box:
        return Circle(tuple(centre), 0.62 * DOT)  # reaches the ends of edges at a square's sides
    return FancyBboxPatch(tuple(centre - size / 2), size[0], size[1], "round,pad=0,rounding_size=3")


def _tip(route: np.ndarray) -> np.ndarray:
    along = route[-1] - route[-2]
    along = along / max(np.hypot(*along), 1e-9)
    across = np.array([-along[1], along[0]])
    return route[-1] + np.array([0 * along, -7 * along + 2.6 * across, -7 * along - 2.6 * across])


def _write(ax: Axes, line: Line, fonts: dict[str, FontProperties], x: float, top: float) -> None:
    font, colour = _STYLES[line.style]
    text = _ScaledText(
        x,
        top - 0.78 * LINE_HEIGHT,
        line.text,
        color=colour,
        fontproperties=fonts[line.style],
        horizontalalignment="center",
        parse_math=False,
        usetex=False,
        in_layout=False,
    )
    text.size_in_data = font["size"]
    ax.add_artist(text)
