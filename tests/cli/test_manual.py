"""The tutorial's commands, and the links between pages."""

import re

from support import *

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_tutorials_commands_work(tmp_path):
    text = (ROOT / "docs" / "tutorial.md").read_text()
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", text, re.MULTILINE)
    # This build stands for the one that the first command makes.
    assert commands.pop(0) == "scripts/quickstart"
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = "\n".join(commands).replace("\necho $?", ' || echo "status $?"')
    done = run("-ec", script, program="bash", cwd=tmp_path, env=preloaded("costly_pow", HOME=tmp_path), stdin=subprocess.DEVNULL)

    assert "Instrument the program" in done.stderr
    assert {entry["workload"] for entry in entries(tmp_path / "stars" / "tuned")} == {"place", "spread", "potential", "total"}
    assert len(set(re.findall(r"^energy (\S+)", done.stdout, re.MULTILINE))) == 1
    assert "teamtune::detail::KernelType" in run("-C", tmp_path / "stars" / "release" / "stars", program="nm").stdout
    assert re.search(r"^slower .* potential", done.stdout, re.MULTILINE) and done.stdout.endswith("status 1\n")


def test_every_link_leads_somewhere():
    def anchors(page):
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)}

    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == [] and len(PAGES) > 10
