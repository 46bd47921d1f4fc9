"""bench_lstm and bench_model.py as a user runs them, on tiny shapes. No speed is asserted.

Needs a build: in build/, or in the folder that STYLENET_BUILD names.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import mido
import pytest

from bench.contenders import gpu_bytes_taken_by
from bench.random_piece import TICKS_A_STEP, random_piece

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ.get("STYLENET_BUILD", ROOT / "build")) / "bin"
TINY = ["--device=cpu", "--units=19", "--steps=5", "--rounds=1", "--turn-ms=1"]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def bench_lstm(*arguments):
    return run(BIN / "bench_lstm", *arguments)


def test_a_sweep_is_written_as_json_and_as_a_chart(tmp_path):
    files = ["--json", tmp_path / "out.json", "--chart", tmp_path / "out.svg"]
    done = bench_lstm(*TINY, "--batch=1,9", "--lengths=full,ragged", "--no-peers", *files)
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["device"].startswith("cpu")
    shapes = [(workload["batch"], workload["ragged"]) for workload in report["workloads"]]
    assert shapes == [(1, False), (1, True), (9, False), (9, True)]
    assert all(0 < w["contenders"][0]["error"] < 1e-5 for w in report["workloads"])
    chart = "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    assert chart.count("StyleNet") == 4


def test_onednn_matches_the_reference_in_every_pass(tmp_path):
    sweep = ["--batch=9", "--directions=1,2", "--pass=training,inference"]
    assert bench_lstm(*TINY, *sweep, "--json", tmp_path / "out.json").returncode == 0
    report = json.loads((tmp_path / "out.json").read_text())
    if "oneDNN" not in report["versions"]:
        pytest.skip("this build did not find oneDNN")
    outcomes = [c["outcome"] for w in report["workloads"] for c in w["contenders"] if c["peer"]]
    assert outcomes == ["timed"] * 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--suite=nope"], "stylenet"),
        (["--batch=0"], "--batch"),
        (["--suite=grid", "--units=8"], "excludes"),
        (["--units=100000"], "smaller shape"),
        (["--device=gpu"], "cuda:N"),
        ([*TINY, "--scan=nope"], "scan 'nope'"),
        ([*TINY, "--json=/no/such/folder/out.json"], "/no/such/folder"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    done = bench_lstm(*arguments)
    assert done.returncode != 0
    assert cause in done.stdout + done.stderr


def test_a_random_piece_has_exactly_its_steps():
    track = mido.MidiFile(file=io.BytesIO(random_piece(50, 1))).tracks[0]
    assert sum(message.time for message in track) == 50 * TICKS_A_STEP
    struck = [message.velocity > 0 for message in track if message.type == "note_on"]
    assert struck.count(True) == struck.count(False) == 2 * 49


def test_gpu_memory_is_the_rise_in_what_the_driver_reports(tmp_path, monkeypatch):
    tool = tmp_path / "nvidia-smi"
    tool.write_text(f"#!/bin/sh\necho 100; test -e '{tmp_path}/busy' && echo 300 || echo 7\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert gpu_bytes_taken_by((tmp_path / "busy").touch) == 293 * 2**20


def test_the_whole_model_is_timed_beside_pytorch(tmp_path):
    pytest.importorskip("torch")
    tiny = ["--batch=12", "--window=8", "--piece-steps=20", "--rounds=1"]
    script = ROOT / "bench/bench_model.py"
    done = run(sys.executable, script, "--bin", BIN, *tiny, "--json", tmp_path / "out.json")
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "out.json").read_text())
    assert [[row["name"] for row in rows] for rows in report.values()] == [
        ["train_stylenet", "PyTorch", "PyTorch, kept heap"],
        ["stylenet perform", "PyTorch forward", "PyTorch forward, kept heap"],
    ]
    assert all(row["median_ms"] > 0 < row["peak_mb"] for rows in report.values() for row in rows)


def test_the_commands_are_timed_as_a_table():
    if not shutil.which("time"):
        pytest.skip("GNU time is not installed")
    done = run(sys.executable, ROOT / "bench/bench_commands.py", "--bin", BIN, "--only=30 notes")
    assert done.returncode == 0, done.stderr
    rows = re.findall(r"`stylenet (\w+)` \| 30 notes \| \d+ ms \| \d+ MB", done.stdout)
    assert rows == ["perform", "report"]
