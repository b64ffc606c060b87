"""``python -m fcamine`` is the ``fcamine`` command."""

from fcamine.cli import main

if __name__ == "__main__":
    main()
