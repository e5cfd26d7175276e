"""Counts how often `gate` fails a whole program, for each way to measure one.

The program is examples/waves. With --slower 0 both sides are the same, so every failure is a false alarm.
"""

import argparse
import shlex
import subprocess
from pathlib import Path

MEASURES = {"wall": ["--measure", "wall"], "time-from": ["--time-from", r"in (\S+) s"], "kernels": ["--measure", "kernels"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--gates", type=int, default=100)
    parser.add_argument("--budget", default="3s")
    parser.add_argument("--slower", type=int, default=0, help="percent more steps for the candidate")
    options = parser.parse_args()
    waves = shlex.quote(str(options.build / "examples" / "waves"))
    gate = [str(options.build.resolve() / "teamtune"), "gate", "--budget", options.budget]
    gate += ["--baseline", f"{waves} 48 200", "--candidate", f"{waves} 48 {200 + 2 * options.slower}"]
    for name, flags in MEASURES.items():
        statuses = [subprocess.run(gate + flags, capture_output=True, check=False).returncode for _ in range(options.gates)]
        print(f"{name}: {statuses.count(1)} of {options.gates} gates failed, {statuses.count(3)} were undecided, and {statuses.count(2)} could not compare", flush=True)


if __name__ == "__main__":
    main()
