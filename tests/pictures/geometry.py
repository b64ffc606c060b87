"""What a drawn diagram says, and whether it can be read."""

import itertools

from matplotlib.collections import PatchCollection


def texts(ax):
    return [text.get_text() for text in ax.texts]


def assert_readable(ax):
    ax.figure.draw_without_rendering()
    labels = [text.get_window_extent() for text in ax.texts]
    (shapes,) = (c for c in ax.collections if isinstance(c, PatchCollection))
    boxes = [ax.transData.transform_path(path).get_extents() for path in shapes.get_paths()]
    routes = [ax.transData.transform_path(path) for path in ax.collections[0].get_paths()]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(labels, 2))
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    for label in labels:
        frames = [ax.figure.bbox, *(box for box in boxes if box.overlaps(label))]
        assert all(frame.contains(*label.p0) and frame.contains(*label.p1) for frame in frames)
        assert not any(route.intersects_bbox(label, filled=False) for route in routes)
