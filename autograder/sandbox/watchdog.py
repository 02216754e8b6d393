"""Keep a child within its limits while the grader waits for it."""

import os
import sys
import time
from collections.abc import Mapping
from itertools import islice
from pathlib import PurePosixPath

import psutil

from autograder.results import Verdict
from autograder.sandbox.faults import Stopped
from autograder.spec import MB, Limits

TICK = 0.05
# Waiting for a busy core is free, so the clock on the wall is only a last resort.
WALL_FACTOR = 60
# Other systems call a sleeping process running, so there all silence is charged.
AWAKE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) if sys.platform == "linux" else ()
FORGIVEN = 20  # times the limit on files: more than can be made between two ticks


class Watchdog:
    """Charges a child the time that it computes or sleeps."""

    def __init__(self, pid: int, scratch: str, limits: Limits) -> None:
        self.pid, self.scratch, self.limits = pid, scratch, limits
        self.process: psutil.Process | None = None
        self.given_files = self.given_bytes = 0  # what the submission brings is not counted
        self.spent = 0.0  # in all, as of the last tick
        self.allow(limits.seconds)

    def allow(self, seconds: float) -> None:
        self.checked = time.monotonic()
        self.cpu: float | None = None  # read at the first tick: most exercises end before it
        self.extend(seconds)

    def extend(self, seconds: float) -> None:
        """As `allow`, at the child's own word, so the ticks go on however often it asks."""
        self.seconds, self.started = seconds, time.monotonic()
        self.deadline = self.spent + seconds

    def check(self, waited: bool) -> None:
        """`waited` says that the child was silent for a whole tick."""
        now = time.monotonic()
        if now - self.checked < TICK:
            return
        self.checked = now
        try:
            process = self.process = self.process or psutil.Process(self.pid)
            with process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                asleep = waited and process.status() not in AWAKE
                memory, threads = process.memory_info().rss, process.num_threads()
        except psutil.NoSuchProcess:
            return  # the closed channel will tell
        self.spent += max(0.0 if self.cpu is None else cpu - self.cpu, TICK if asleep else 0.0)
        self.cpu = cpu
        if self.spent > self.deadline or now - self.started > WALL_FACTOR * self.seconds:
            raise Stopped(Verdict.TIMEOUT, f"It was stopped after the limit of {self.seconds:g} s.")
        # The kernel's limit misses shared mappings. The margin is for the libraries.
        if memory > (2 * self.limits.memory_mb + 1024) * MB:
            raise Stopped(
                Verdict.CRASHED, f"It used more than {self.limits.memory_mb} MB of memory."
            )
        if threads > self.limits.threads:
            raise Stopped(Verdict.CRASHED, f"It started more than {self.limits.threads} threads.")
        self.check_scratch()

    def check_scratch(self) -> None:
        files, megabytes = self.limits.scratch_files, self.limits.scratch_mb
        count, size = self._usage(self.given_files + files)
        if count > self.given_files + files or size > self.given_bytes + megabytes * MB:
            raise Stopped(Verdict.CRASHED, f"It wrote more than {files} files or {megabytes} MB.")

    def expect_files(self, files: Mapping[str, bytes]) -> None:
        folders = {folder for name in files for folder in PurePosixPath(name).parents}
        self.given_files, self.given_bytes = (
            len(files) + len(folders),
            sum(map(len, files.values())),
        )

    def forgive_scratch(self) -> None:
        """What is there now does not count, so that no experiment's files cost an exercise."""
        most = self.given_files + FORGIVEN * self.limits.scratch_files
        self.given_files, self.given_bytes = self._usage(most)

    def _usage(self, most: int) -> tuple[int, int]:
        """The scratch folder's entries and bytes. Counting ends soon after `most` entries."""
        count = size = 0
        folders = [self.scratch]
        try:
            while folders and count <= most:
                with os.scandir(folders.pop()) as entries:
                    for entry in islice(entries, most + 1):
                        count += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
        except FileNotFoundError:
            pass  # the child is tidying up
        except OSError:
            raise Stopped(Verdict.CRASHED, "It made a folder that cannot be inspected.") from None
        return count, size
