"""The libraries that only some features need."""

from importlib import import_module
from typing import Any

_PACKAGES = {"sklearn": "scikit-learn"}


def optional_library(module: str, extra: str) -> Any:
    """Import a module of an extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        package = _PACKAGES.get(library, library)
        raise ImportError(
            f"This needs {package}: pip install {package}, "
            f'or pip install ".[{extra}]" in a clone of fcamine.'
        ) from error
