"""A scratch folder that stands for Gradescope's /autograder, and its container's lacks and limits."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil

from tests import notebooks as nb
from tests.machines import lacking

MB = 1 << 20


class Container:
    """Runs the zip's scripts as root, with neither Landlock nor namespaces."""

    def __init__(self, folder, archive):
        Path(folder).chmod(0o755)
        self.root, self.home = Path(folder, "autograder"), Path(folder, "home")
        self.home.mkdir(mode=0o700)
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(self.root / "source")
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        self.peak_mb = self.cpu_seconds = 0

    def borrow_python(self):
        """In the place of setup.sh, which takes a minute."""
        python = self.root / "python" / "bin" / "python"
        python.parent.mkdir(parents=True)
        python.write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
        python.chmod(0o755)

    def set_up(self):
        command = self._command("bash", "source/setup.sh")
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=1800)

    def grade(self, files, memory_mb=768):
        """The results for these notebooks, by name. Past the memory cap, the largest process is killed, as Linux does."""
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        for name, book in files.items():
            nb.write(self.root / "submission" / name, book)
        (self.root / "submission_metadata.json").unlink(missing_ok=True)
        (self.root / "submission_metadata.json").write_text('{"previous_submissions": []}')
        self.peak_mb, cpu = 0, {}
        with psutil.Popen(self._command("./run_autograder"), cwd=self.root) as script:
            while script.poll() is None:
                sizes = {}
                with contextlib.suppress(psutil.Error):
                    for each in script.children(recursive=True):
                        with contextlib.suppress(psutil.Error):
                            sizes[each], cpu[each.pid] = each.memory_full_info().pss / MB, sum(each.cpu_times()[:2])
                    if sum(sizes.values()) > memory_mb:
                        max(sizes, key=sizes.get).kill()
                self.peak_mb = max(self.peak_mb, sum(sizes.values()))
                time.sleep(0.05)
        self.cpu_seconds = sum(cpu.values())
        assert script.returncode == 0
        return json.loads((self.root / "results" / "results.json").read_text())

    def _command(self, *words):
        variables = [f"AUTOGRADER_ROOT={self.root}", f"HOME={self.home}", f"PATH=/usr/bin:{os.defpath}"]
        return [*lacking("landlock", "namespaces"), "env", *variables, *words]


def marks(results):
    """{grade id: (score, visibility)}"""
    return {
        each["extra_data"]["question"].partition("/")[2]: (each["score"], each["visibility"])
        for each in results["tests"]
    }


def has_no_score(results):
    is_explained = "This is not a zero" in results["output"] and results["tests"][0]["visibility"] == "hidden"
    return is_explained and not any("score" in each for each in (results, *results["tests"]))


def seen_by_student(results):
    return [
        results["output"],
        results.get("score"),
        [each for each in results["tests"] if each["visibility"] == "visible"],
    ]
