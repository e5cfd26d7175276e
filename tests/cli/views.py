"""Runs a script with private files."""

import shlex

from support import *


def snapshot(folder):
    """All that is there, and all that a change would alter."""
    describe = lambda path, status: (status.st_mode, status.st_mtime_ns, status.st_ctime_ns, os.readlink(path) if path.is_symlink() else path.read_bytes())
    return {str(path.relative_to(folder)): path.lstat().st_mode if path.is_dir() and not path.is_symlink() else describe(path, path.lstat()) for path in folder.rglob("*")}


def in_view(script, folder, *options, shell="sh", **settings):
    """What the script prints in one run, which must leave the folder as it was. A default that fails is not run again."""
    log = folder.parent / "printed"
    before = snapshot(folder)
    text = f"(set -e\n{script}\n) > {shlex.quote(str(log))} 2>&1; exit $((100 + $?))"
    done = run("sweep", *axes(unused=1), "--shared-path", log, *options, "--out", folder.parent / "out", "--", shell, "-c", text, "{unused}", cwd=folder, status=3, **settings)
    assert "exit status 100" in done.stderr, done.stderr + log.read_text()
    assert snapshot(folder) == before
    return log.read_text()
