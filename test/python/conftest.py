"""Finds the package in a build: in build/, or in the folder that STYLENET_BUILD names."""

import os
import sys
from pathlib import Path

BUILD = Path(os.environ.get("STYLENET_BUILD", Path(__file__).parents[2] / "build")).resolve()

sys.path.insert(0, str(BUILD / "python"))
