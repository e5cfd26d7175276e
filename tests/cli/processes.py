"""Starts the program in the background, and finds its processes."""

import time

from support import *


def start(*arguments, program=TEST_WORKLOADS):
    command = [str(part) for part in (program, *arguments)]
    return subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_lines(folder, text, count=1):
    file = folder / "journal.jsonl"
    wait_until(lambda: file.exists() and file.read_text().count(text) >= count)


def processes_using(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if str(folder).encode() in entry.read_bytes():
                found.append(entry.parent.name)
        except OSError:
            pass
    return found
