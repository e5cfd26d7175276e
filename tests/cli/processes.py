"""Starts the program in the background, and finds its processes."""

import contextlib
import time

from support import *


def start(*arguments, program=TEST_WORKLOADS):
    command = [str(part) for part in (program, *arguments)]
    return subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def signal_all(folder, number):
    for pid in processes_using(folder)[::-1]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(pid), number)


def processes_using(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if str(folder).encode() in entry.read_bytes():
                found.append(entry.parent.name)
        except OSError:
            pass
    return found
