"""The Hasse diagram of a lattice."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from fcamine import options
from fcamine.extras import optional_library
from fcamine.pictures.labels import Labeller
from fcamine.pictures.part import choose_part

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fcamine.lattice import Lattice

MOST_CONCEPTS = 300
"""Beyond this a diagram cannot be read, and its layout can take minutes."""


def plot_lattice(
    lattice: Lattice,
    *,
    labels: str = "full",
    max_concepts: int = 40,
    around: Iterable[Hashable] | None = None,
    max_items: int = 12,
    max_generators: int = 3,
    wrap: int = 34,
    ax: Axes | None = None,
) -> Axes:
    """Draw the Hasse diagram, with the smaller itemsets above. Needs the extra `plot`.

    Parameters
    ----------
    lattice : Lattice
    labels : {"full", "reduced"}
        "full" gives each concept its itemset, count, support and generators. "reduced" writes
        each item once, at the highest concept that has it, and each row at its own concept.
    max_concepts : int
        At most 300. A larger lattice shows its most frequent concepts, and a caption says so.
    around : collection of items, optional
        Show the closure of these items, with its parents and children.
    max_items, max_generators : int
        How many items of a set (or rows), and how many generators, a box lists. It says how many
        more there are. With `max_generators=0` none are computed.
    wrap : int
        The most characters in a line.
    ax : matplotlib.axes.Axes, optional
        Where to draw, scaled to fit. By default, a new figure of the size that the text needs.

    Returns
    -------
    matplotlib.axes.Axes
        Save it with ``.figure.savefig(path)``.

    Examples
    --------
    >>> import fcamine as fm
    >>> ax = plot_lattice(fm.iceberg_lattice([{"tea", "jam"}, {"tea"}], min_count=1))
    >>> [text.get_text() for text in ax.texts]
    ['{tea}', '2 (100%)', '{}', '{jam, tea}', '1 (50%)', '{jam}']
    """
    optional_library("matplotlib", "plot")
    optional_library("pygraphviz", "plot")
    from fcamine.pictures.canvas import FILL, HIGHLIGHT, draw_graph

    if options.whole_number("max_concepts", max_concepts, 1) > MOST_CONCEPTS:
        raise ValueError(
            f"A diagram holds at most {MOST_CONCEPTS} concepts, not max_concepts={max_concepts}. "
            "Look at a part with around=, or export it all with to_dot or to_networkx."
        )
    labeller = Labeller(lattice, labels, max_items, max_generators, wrap)
    part = choose_part(lattice, max_concepts, around)
    boxes = labeller.boxes(part)
    place = {concept: position for position, concept in enumerate(boxes)}
    edges = [(place[parent], place[child]) for parent, child in part.edges]
    fills = [HIGHLIGHT if concept == part.centre else FILL for concept in boxes]
    caption = part.caption if boxes else "No concept is frequent"
    return draw_graph(list(boxes.values()), edges, caption, fills, ax)
