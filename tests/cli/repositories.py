"""Small git repositories, and launches for their commits."""

import json
import random
import subprocess

from support import environment, run

GIT = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "LD_PRELOAD": None,
       **{f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}}


def git(folder, *arguments, **variables):
    command = ["git", "-C", str(folder), "-c", "protocol.file.allow=always", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment({**GIT, **variables})).stdout.strip()


def repository(folder):
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    return folder


def commit(folder, subject="Change", files=None, **variables):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"{text}\n")
        (folder / name).chmod(0o755)
        git(folder, "add", name)
    git(folder, "commit", "--allow-empty", "-m", subject, **variables)
    return git(folder, "rev-parse", "HEAD")


def launch(file, times, **context):
    """A Google Benchmark file, with 0.5% of noise that its name and context decide."""
    noise = random.Random(f"{file.name} {context}")
    rows = [{"name": name, "real_time": time * noise.gauss(1, 0.005), "time_unit": "us"} for name, time in times.items()]
    file.write_text(json.dumps({"context": context, "benchmarks": rows}))
    return file


def add(store, name, times, *options, cwd=None, **context):
    file = launch(store.parent / f"{len(list(store.glob('launches/*/*')))}.json", times, **context)
    return run("history", "add", store, file, "--commit", name, *options, cwd=cwd or store.parent)
