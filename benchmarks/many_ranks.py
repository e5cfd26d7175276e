#!/usr/bin/env python3
"""What a very large job asks of a shared file system and of its log, by simulation. It needs root and strace.

Each node is a namespace with a host name of its own, whose ranks are real processes that all live at once. The nodes run
one after another.
"""

import argparse
import fcntl
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def is_blocked(process: "subprocess.Popen[bytes]") -> bool:
    return process.poll() is not None or "pipe_write" in Path(f"/proc/{process.pid}/wchan").read_text()


def run_node(first: int, count: int, size: int, command: list[str]) -> None:
    """A full pipe holds each rank at its end, until the last has got there."""
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
    ranks = []
    for place in range(count):
        variables = {"PMI_RANK": first + place, "PMI_SIZE": size, "MPI_LOCALNRANKS": count, "MPI_LOCALRANKID": place}
        ranks.append(subprocess.Popen(command, stdout=writing, env={**os.environ, **{name: str(value) for name, value in variables.items()}}))
    os.close(writing)
    while not all(map(is_blocked, ranks)):
        time.sleep(0.01)
    while os.read(reading, 1 << 16):
        pass
    os.close(reading)
    if any(rank.wait() for rank in ranks):
        sys.exit("a rank failed")


def run_job(size: int, on_node: int, command: list[str]) -> None:
    for first in range(0, size, on_node):
        subprocess.run(["hostname", f"node{first // on_node}"], check=True)
        run_node(first, min(on_node, size - first), size, command)
    if folder := os.environ.get("TEAMTUNE_TALLIES"):
        sizes = [file.stat().st_size for file in Path(folder).iterdir() if file.stat().st_size]
        print(f"profile: {len(sizes)} files of counts, with {sum(sizes) / 2**20:.0f} MiB")
        print(time.time(), file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teamtune", default="build/teamtune")
    parser.add_argument("--ranks", type=int, default=10_000)
    parser.add_argument("--ranks-a-node", type=int, default=125)
    parser.add_argument("--as-job", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("table", type=Path, help="a table file for the program")
    parser.add_argument("command", nargs="+", help="a program with sites, which prints something and needs no MPI")
    given = parser.parse_args()
    if given.as_job:
        return run_job(given.ranks, given.ranks_a_node, given.command)

    table = given.table.resolve()
    job = ["unshare", "--uts", sys.executable, __file__, "--as-job", *sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace"
        tracer = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=read", f"--trace-path={table}", f"--output={trace}"]
        subprocess.run([*tracer, given.teamtune, "run", table, "--", *job], check=True)
        read = sum(map(int, re.findall(r"\) += (\d+)$", trace.read_text(), re.MULTILINE)))
        print(f"table: {read / table.stat().st_size:.1f} times its {table.stat().st_size} bytes were read")

        missing = subprocess.run(job, env={**os.environ, "TEAMTUNE_TABLE": f"{folder}/missing"}, check=True, capture_output=True, text=True)
        print(f"a missing table: {len(missing.stderr.splitlines())} lines of warning")

        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        log = subprocess.run([given.teamtune, "profile", "--out", f"{folder}/profile", "--", *job], check=True, stderr=subprocess.PIPE, text=True).stderr
        seconds = time.time() - float(log.splitlines()[0])
        ranks = json.loads(Path(f"{folder}/profile/profile.json").read_text())["ranks"]
        print(f"profile: {ranks} ranks, joined in {seconds:.1f} s with at most 32 open files")


if __name__ == "__main__":
    main()
