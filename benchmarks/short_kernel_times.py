#!/usr/bin/env python3
"""Compares the times that `profile` and `tune` give for kernels of a few microseconds with those of CUPTI."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build for CUDA with TEAMTUNE_BENCHMARKS=ON")
    build: Path = parser.parse_args().build.resolve()
    program = build / "benchmarks" / "short_kernels"
    lines = subprocess.run([program, "--cupti"], check=True, capture_output=True, text=True).stdout.splitlines()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for command in ("profile", "tune"):
            subprocess.run([build / "teamtune", command, "--out", folder / command, "--", program], check=True, capture_output=True)
        kernels = json.loads((folder / "profile" / "profile.json").read_text())["kernels"]
        listed = subprocess.run([build / "teamtune", "table", "list", folder / "tune", "--json"], check=True, capture_output=True).stdout
    profiled = {kernel["name"]: kernel["seconds"] / kernel["launches"] for kernel in kernels}
    tuned = {entry["workload"]: entry["default_seconds"] for entry in json.loads(listed)}
    print("| Kernel | CUPTI | `profile` over that | `tune` over that |\n|---|--:|--:|--:|")
    for label, text in map(str.split, lines):
        seconds = float(text)
        print(f"| {label} | {1e6 * seconds:.2f} µs | {profiled[label] / seconds:.3f} | {tuned[label] / seconds:.3f} |")


if __name__ == "__main__":
    main()
