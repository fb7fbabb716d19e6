"""The pages at the top and in docs/: their code runs, their commands parse, and their links lead somewhere.

A page's ```python blocks run as one program, in an empty folder. A fragment is marked ```py instead.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def program_of(page):
    """The page's Python, on the lines where it stands, so that a traceback points into the page."""
    text, program = text_of(page), ""
    for block in FENCED.finditer(text):
        if block[1] == "python":
            program += "\n" * (text.count("\n", 0, block.start(2)) - program.count("\n")) + block[2]
    return program


def pages(wanted):
    return pytest.mark.parametrize("page", wanted, ids=lambda page: page.name)


@pytest.mark.slow
@pages([page for page in PAGES if program_of(page)])
def test_the_code_runs(page, tmp_path):
    script = tmp_path / f"page_{page.stem}.py"
    script.write_text(program_of(page), encoding="utf-8")
    headless = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "MPLBACKEND": "agg"}
    finished = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=os.environ | headless, capture_output=True, timeout=1200
    )
    assert finished.returncode == 0, finished.stderr.decode(errors="replace")


@pages(PAGES)
def test_the_commands_have_only_flags_that_exist(page, bigtetris):
    commands = re.findall(r"(?:^|`|bin/)bigtetris ([a-z]+ [^`\n#>|]*)", text_of(page), re.MULTILINE)
    for command in commands:
        name, *words = shlex.split(command.rstrip("\\ "))
        helped = bigtetris(name, "--help")
        assert helped.status == 0, command
        known = set(re.findall(r"--[a-z-]+", helped.out))
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, command


@pages(PAGES)
def test_the_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", text_of(page)))
    for link in re.findall(r"\]\(([^)\s]+)\)", prose) + re.findall(r'src="([^"]+)"', prose):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), link
            assert not anchor or anchor in anchors_of(target), link


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
def test_the_readmes_program_learns(capsys):
    """Chance clears no lines."""
    exec(program_of(ROOT / "README.md"), {})
    assert float(capsys.readouterr().out.split()[0]) >= 50
