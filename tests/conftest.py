import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets."""
    if "FCAMINE_DATA" not in os.environ:
        pytest.skip("FCAMINE_DATA is not set")
    return Path(os.environ["FCAMINE_DATA"])
