"""Makes and steers the file of the simulated clock, which tests/library/simulated_clock.cpp describes."""

import ctypes
import mmap
import os

NEVER = 2**62


class Shared(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("tick", "latest", "stopped", "spends", "most_spends", "hung_until", "waiting_percent")]


class Clock:
    def start(self, file):
        file.write_bytes(bytes(Shared(tick=10**6, most_spends=NEVER)))
        with file.open("r+b") as opened:
            self.shared = Shared.from_buffer(mmap.mmap(opened.fileno(), 0))
        os.environ["SIMULATED_CLOCK"] = str(file)

    def set_tick(self, seconds):
        """What work takes that is not fed. It is 1 ms at first, for which teamtune makes no batches."""
        self.shared.tick = round(seconds * 1e9)

    def set_waiting(self, percent):
        """How much of their time all threads spend waiting for a CPU, as on a busy machine."""
        self.shared.waiting_percent = percent

    def hold_after(self, spends):
        """Keeps a run from getting further, so that a test can interrupt it."""
        self.shared.most_spends = self.shared.spends + spends

    def is_held(self):
        return self.shared.spends > self.shared.most_spends

    def release(self, stopped_for=0):
        self.shared.stopped += round(stopped_for * 1e9)
        self.shared.most_spends = NEVER


clock = Clock()
