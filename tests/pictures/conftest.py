import pytest
from matplotlib import pyplot as plt

import fcamine as fm

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def no_figure_stays_open():
    yield
    plt.close("all")


@pytest.fixture
def paper():
    return fm.iceberg_lattice([set("ACDE"), set("ABCDE"), set("AB"), {"D"}, {"B"}], min_count=1)
