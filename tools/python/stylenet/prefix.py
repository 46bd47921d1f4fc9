"""Where the package's bin/, lib/ and share/ are."""

from pathlib import Path

from . import __path__ as folders

# There is one folder, but for `pip install -e`, which keeps what it built apart from the sources.
PREFIX: Path = Path(max(folders, key=lambda folder: Path(folder, "bin").exists()))
