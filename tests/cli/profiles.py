"""Takes a profile, and checks its folder."""

import json

import pytest
from support import run, validator


def profile(folder, *command, status=0, flags=(), **options):
    done = run("profile", *flags, "--out", folder, "--", *command, status=status, **options)
    document = json.loads((folder / "profile.json").read_text())
    validator("profile").validate(document)
    assert sorted(file.name for file in folder.iterdir()) == ["profile.json", "report.html"]
    return done, document


def about(seconds):
    """But for the ticks of what is not fed."""
    return pytest.approx(seconds, rel=0.002)


def by_name(rows):
    return {row["name"]: row for row in rows}
