"""The manual against the product. Other tests run the commands of its guides."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import linux_only

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_command_reference_is_up_to_date():
    fresh = runpy.run_path(str(ROOT / "docs/commands.py"))["reference"]()
    assert (ROOT / "docs/commands.md").read_text("utf-8") == fresh, "Run `python docs/commands.py`."


@linux_only
def test_the_examples_of_the_api_run():
    code = "".join(
        re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"))
    )
    command = [sys.executable, "-c", code + "print(results[1].student)"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "graded 0 not_attempted\ns2\n", done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
