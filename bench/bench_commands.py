#!/usr/bin/env python3
"""Times each command, as a whole process, on a tiny, a usual and a large input of random music.

Prints a Markdown table. Needs GNU time, and FluidSynth for the rows that make sound.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from random_piece import KEYS_STRUCK_A_STEP, random_piece

NOTES_A_MINUTE = 480 * KEYS_STRUCK_A_STEP
NOTES_IN_A_FOLDERS_PIECE = 1000
# A command is repeated until it has taken this long in all.
SECONDS_A_ROW = 0.5


class Inputs:
    """Writes each input when it is first asked for."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def piece(self, notes: int, seed: int = 0) -> Path:
        path = self.root / f"{notes}-{seed}.mid"
        if not path.exists():
            path.write_bytes(random_piece(notes // KEYS_STRUCK_A_STEP + 1, seed))
        return path

    def folder(self, pieces: int) -> Path:
        path = self.root / f"{pieces}/classical"
        if not path.exists():
            path.mkdir(parents=True)
            for seed in range(pieces):
                shutil.copy(self.piece(NOTES_IN_A_FOLDERS_PIECE, seed), path / f"{seed}.mid")
        return path

    def split(self, pieces: int) -> Path:
        path = self.folder(pieces).with_name("split.tsv")
        rows = "".join(f"classical/{seed}.mid\ttest\n" for seed in range(pieces))
        path.write_text("path\tsplit\n" + rows)
        return path

    def config(self, pieces: int) -> Path:
        path = self.folder(pieces).with_name("config.yaml")
        path.write_text(json.dumps({"data": {"styles": {"classical": "classical"}}}))
        return path


def rows(inputs: Inputs) -> Iterator[tuple[str, str, list[str | Path]]]:
    """What is timed, on what, and its arguments. Each runs in an empty folder."""
    for notes in (30, 6000, 60_000, 180 * NOTES_A_MINUTE):
        size = f"{notes:,} notes" + (": three hours" if notes > 60_000 else "")
        yield "stylenet perform", size, [inputs.piece(notes), "-o", "out.mid"]
    for pieces in (10, 100, 1000):
        yield "stylenet perform", f"{pieces:,} pieces", [inputs.folder(pieces), "-o", "out"]
    for pieces in (3, 30, 300):
        yield "stylenet eval", f"{pieces:,} pieces", [inputs.folder(pieces)]
    for pieces in (10, 100, 1000):
        yield "stylenet corpus", f"{pieces:,} pieces", [inputs.folder(pieces)]
    for notes in (30, 6000, 60_000):
        yield "stylenet report", f"{notes:,} notes", [inputs.piece(notes)]
    for pieces in (10, 100, 1000):
        arguments: list[str | Path] = [inputs.config(pieces), "train.steps=1", "output=run"]
        yield "train_stylenet", f"{pieces:,} pieces, one step", arguments

    if not shutil.which("fluidsynth"):
        print("fluidsynth is not installed, so sound is not timed", file=sys.stderr)
        return
    for seconds in (3, 30, 300):
        piece = inputs.piece(seconds * NOTES_A_MINUTE // 60)
        yield "stylenet perform --wav", f"{seconds} seconds", [piece, "-o", "out.mid"]
    for clips, wholes in ((1, 0), (9, 1)):
        sizes = [f"--clips={clips}", f"--style-clips={clips}", f"--pieces={wholes}"]
        arguments = [inputs.split(30), "-o", "site", "--seed=1", *sizes]
        yield "stylenet listen build", f"{2 * clips + wholes} questions", arguments


def run_once(command: list[str | Path]) -> tuple[float, int]:
    """Seconds, and peak bytes. A child of this process would count our memory as its own."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--format=%M", *command], cwd=folder, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return seconds, 1024 * int(done.stderr.split()[-1])


def measure(command: list[str | Path]) -> str:
    runs = [run_once(command)]
    while sum(seconds for seconds, _ in runs) < SECONDS_A_ROW:
        runs.append(run_once(command))
    median = statistics.median(seconds for seconds, _ in runs)
    taken = f"{1000 * median:.0f} ms" if median < 1 else f"{median:.1f} s"
    return f"{taken} | {max(peak for _, peak in runs) / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the programs' folder")
    parser.add_argument("--only", default="", help="time only the rows that hold these words")
    options = parser.parse_args()

    print(f"A piece in a folder has {NOTES_IN_A_FOLDERS_PIECE:,} notes.\n")
    print("| Command | Input | Time | Memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as root:
        last = ""
        for name, size, arguments in rows(Inputs(Path(root))):
            if options.only not in f"{name} {size}":
                continue
            program, *words = name.split()
            figures = measure([options.bin.resolve() / program, *words, *arguments])
            print(f"|{'' if name == last else f' `{name}`'} | {size} | {figures} |", flush=True)
            last = name


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"bench_commands.py: {error}")
