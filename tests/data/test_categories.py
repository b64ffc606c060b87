import itertools

import pytest

from fcamine.data import read

COLOURS, SIZES, SHAPES = ["red", "blue", "grey"], ["S", "M", "L"], ["round", "flat", "long"]
SURVEY = list(itertools.product(COLOURS, SIZES, SHAPES))
FOODS = ["tea", "jam", "egg", "bun"]


def saved(folder, rows):
    path = folder / "data.csv"
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def test_plain_categories_need_no_format(tmp_path):
    rows = [("name", "colour", "size", "shape"), *((f"n{i}", *r) for i, r in enumerate(SURVEY))]
    assert read(saved(tmp_path, rows)).item_counts["colour=red"] == 9


@pytest.mark.parametrize(
    "rows",
    [
        SURVEY,
        [("first", "second", "third"), *list(itertools.permutations(FOODS, 3)) * 2],
        [("order", "product", "size"), *itertools.product(range(12), FOODS, "S")],
        [("tea", "jam", "egg"), *list(itertools.product([0, 2, 3], repeat=3)) * 2],
    ],
    ids=["no header", "baskets of three", "order lines", "quantities"],
)
def test_grids_that_may_be_something_else_are_not_guessed(tmp_path, rows):
    with pytest.raises(ValueError, match="format="):
        read(saved(tmp_path, rows))
