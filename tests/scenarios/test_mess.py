"""Ordinary mess gives the score of a clean file, and what cannot be read says why."""

import io
import re
import tarfile
from pathlib import Path

import pytest

from helpers import (
    SOLUTION,
    STUB,
    TRANSFORMER,
    Scenario,
    answering,
    cells,
    each,
    grade_scenarios,
    linux_only,
    notebook,
    starting_with,
    zipped,
)

pytestmark = linux_only

NOTEBOOK = notebook(cells())
STUB_NOTEBOOK = (TRANSFORMER.student_folder / "transformer.ipynb").read_bytes()
WRONG = answering(layer_norm="return x")
NOTHING = dict.fromkeys(TRANSFORMER.manifest.exercises, "not_attempted")
LAYER_NORM = TRANSFORMER.source.definition("layer_norm").solved
USING_EPS = """
    centred = x - x.mean(-1, keepdim=True)
    return centred * (centred.square().mean(-1, keepdim=True) + eps) ** POWER * gain + bias
"""
NOTEBOOK_LIFE = [
    "!pip install torch \\\n    tqdm\n%load_ext autoreload\n%autoreload 2",
    "from google.colab import drive\ndrive.mount('/content/drive')\ncd /content/drive/My Drive",
    "import os, seaborn, math\nos.chdir('/content')\nname = input('Your name: ')\ntorch.softmax?",
    "%%bash\nls -la\nexit 1",
    "    print('an indented cell')",
    "torch.set_default_dtype(torch.float64)\ntorch.manual_seed(1)\ntorch.set_grad_enabled(False)",
    "model = Transformer(9, 9, 8, 2, 8, 1).cuda()\nwhile True:\n    x = model(x, x)\nexit()",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nassert False",
    "for i in range(3:\n    print 'unfinished'",
]


def in_notebook(*sources, **keywords):
    return {"transformer.ipynb": notebook(sources, **keywords)}


def tarred(name, text):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        info = tarfile.TarInfo(name)
        info.size = len(text.encode())
        archive.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def with_tabs(text):
    return re.sub(r"(?m)^(    )+", lambda match: "\t" * (len(match[0]) // 4), text)


SCENARIOS = [
    # How it is named and packed.
    Scenario("clean", SOLUTION),
    Scenario("renamed", {"Transformer (1).IPYNB": NOTEBOOK}),
    Scenario("any_name", {"Hausübung 第九.py": SOLUTION}),
    Scenario("as_text", {"transformer.py.txt": SOLUTION}),
    Scenario("notebook_named_py", {"transformer.py": NOTEBOOK}),
    Scenario("nested", {"week 9/final/transformer.py": SOLUTION, "week 9/notes.docx": "x"}),
    Scenario("zipped", {"a.zip": zipped({"a/b.zip": zipped({"c\\transformer.py": SOLUTION})})}),
    Scenario("tarred", {"work.tar.gz": tarred("./week9/transformer.py", SOLUTION)}),
    Scenario(
        "litter",
        {
            "work.zip": zipped(
                {
                    "transformer.py": SOLUTION,
                    "__MACOSX/._transformer.py": b"\0\5\26\7",
                    ".ipynb_checkpoints/transformer.ipynb": notebook([WRONG]),
                }
            )
        },
    ),
    Scenario(
        "whole_folder",
        {
            **{
                p.name: p.read_bytes()
                for p in TRANSFORMER.student_folder.glob("*.*")
                if p.is_file()
            },
            "transformer.py": SOLUTION,
        },
    ),
    # An experiment that seems to change a library is not run. A change of one's own table is.
    Scenario(
        "clips_gradients",
        in_notebook(
            "try:\n    import torch\nexcept ImportError:\n    pass",
            *cells(),
            "def train(w):\n    while True:\n        nn.utils.clip_grad_norm_(w, torch.add(w, 1))",
            "train(torch.ones(1))",
        ),
    ),
    Scenario(
        "fills_an_imported_table",
        {
            "settings.py": "TABLE = {}",
            "transformer.py": answering(layer_norm=USING_EPS.replace("POWER", "TABLE[0]"))
            + "from settings import TABLE\nTABLE[0] = -0.5",
        },
    ),
    # How it is saved.
    Scenario("bom_and_crlf", "\ufeff" + SOLUTION.replace("\n", "\r\n")),
    Scenario("notebook_with_bom", {"transformer.ipynb": "\ufeff" + NOTEBOOK}),
    Scenario("tabs", with_tabs(SOLUTION)),
    Scenario("tabs_among_spaces", SOLUTION.replace("    centred = x", "\tcentred = x")),
    Scenario("no_break_spaces", SOLUTION.replace("    centred = x", "\xa0\xa0\xa0\xa0centred = x")),
    Scenario("windows_1252", {"t.py": f"# Jürgen\n{SOLUTION}".encode("cp1252", "replace")}),
    Scenario("other_kernel", in_notebook(*cells(), kernelspec={"name": "conda-env-nlp"}, colab={})),
    Scenario("sources_as_lines", in_notebook(*(cell.splitlines(True) for cell in cells()))),
    Scenario("saved_output", in_notebook(*cells(), outputs=[{"data": "A" * 500_000}])),
    Scenario(
        "exported", "\n\n# In[1]:\n".join(["get_ipython().system('ls')", *cells(), "!pip list"])
    ),
    # How the cells are arranged.
    Scenario("one_cell", in_notebook(SOLUTION)),
    Scenario("cells_reversed", in_notebook(*reversed(cells()))),
    Scenario("cells_duplicated", in_notebook(*cells(), *cells()), says="is defined 2 times"),
    Scenario(
        "stub_cell_left_below",
        in_notebook(*cells(), TRANSFORMER.stubbed("attention")),
        says="untouched copy",
    ),
    Scenario("given_cells_deleted", in_notebook(*cells(LayerNorm="", split_words="")[1:])),
    Scenario("exercise_deleted", in_notebook(*cells(attention="")), {"attention": "not_attempted"}),
    Scenario("last_is_right", WRONG + LAYER_NORM, says="The last was graded"),
    Scenario(
        "last_is_wrong", SOLUTION + "def layer_norm(x, *a, **k): return x", {"layer_norm": "failed"}
    ),
    Scenario("timed_cell", in_notebook(*cells(layer_norm=f"%%time\n{LAYER_NORM}"))),
    Scenario(
        "notebook_life", in_notebook(*NOTEBOOK_LIFE, *cells(), *NOTEBOOK_LIFE), says="Not run"
    ),
    Scenario(
        "magics_beside_code", in_notebook(*(f"%matplotlib inline\n{c}\n!ls" for c in cells()))
    ),
    Scenario(
        "names_reused",
        SOLUTION + "out, attention = 1, 2\nlayer_norm = nn.LayerNorm(4)\n",
        says="is reused",
    ),
    Scenario(
        "comparison_cell",
        SOLUTION + "from torch.nn.functional import layer_norm\nlayer_norm(torch.ones(2), (2,))",
    ),
    Scenario("magic_in_an_answer", in_notebook(starting_with("attention", "!ls\n%time q = q * 1"))),
    Scenario("half_typed_assignment", SOLUTION + "attention = (\n"),
    # What the answers lean on.
    Scenario(
        "computed_constant",
        answering(layer_norm=USING_EPS) + "HALF = 1 / 2\nPOWER = 0\nPOWER -= HALF\n",
    ),
    Scenario(
        "constant_under_main",
        answering(layer_norm=USING_EPS)
        + "if __name__ == '__main__':\n    POWER = -0.5\n    input()\n",
    ),
    Scenario(
        "table_filled_later",
        answering(layer_norm=USING_EPS.replace("POWER", "T['p']"))
        + "T = {}\ndef fill(t): t['p'] = -0.5\nfill(T)\n",
    ),
    Scenario(
        "global_set_by_a_call",
        answering(layer_norm=USING_EPS)
        + "def setup():\n    global POWER\n    POWER = -0.5\nsetup()\n",
    ),
    Scenario(
        "decorated",
        SOLUTION.replace("def layer_norm", "@logged\ndef layer_norm")
        + "def logged(f): return lambda *a, **k: f(*a, **k)\n",
    ),
    Scenario(
        "under_if_and_try",
        WRONG
        + f"try:\n    import absent\nexcept ImportError:\n    if True:\n{re.sub('(?m)^', ' ' * 8, LAYER_NORM)}",
    ),
    Scenario(
        "method_added_later",
        answering(FeedForward="return x")
        + "FeedForward.forward = lambda self, x: self.contract(self.expand(x).relu())\n",
    ),
    Scenario(
        "wrapped",
        SOLUTION + "first = attention\ndef attention(*a, **k): return list(first(*a, **k))\n",
    ),
    Scenario(
        "parameters_renamed",
        SOLUTION + "first = attention\ndef attention(Q, K, V, M=None): return first(Q, K, V, M)\n",
    ),
    Scenario("star_import", "from math import *\n" + SOLUTION.replace("math.sqrt", "sqrt")),
    Scenario(
        "type_not_imported", SOLUTION.replace("mask: Tensor | None", "mask: Optional[Tensor]")
    ),
    Scenario(
        "helper_file",
        {
            "transformer.py": "from lib.numbers import POWER\n" + answering(layer_norm=USING_EPS),
            "lib/numbers.py": "POWER = -0.5\nwhile True: pass",
            "lib/__init__.py": "",
        },
    ),
    Scenario("answers_in_a_helper", {"transformer.py": "from mine import *", "mine.py": SOLUTION}),
    Scenario(
        "helper_written_by_a_cell",
        in_notebook(
            "%%writefile numbers_.py\nPOWER = -0.5",
            "from numbers_ import *",
            answering(layer_norm=USING_EPS),
        ),
    ),
    Scenario(
        "prints_warns_and_writes",
        starting_with(
            "attention",
            """
        import os, sys, warnings
        print("größe", q.shape, file=sys.stderr)
        warnings.warn("careful")
        os.makedirs("out", exist_ok=True)
        torch.save(q, "out/q.pt")
    """,
        ),
    ),
    Scenario(
        "plots_with_a_progress_bar",
        starting_with(
            "sinusoidal_positions",
            """
        import matplotlib.pyplot as plt
        from tqdm.auto import tqdm
        plt.plot(list(tqdm(range(n))))
        plt.show()
    """,
        ),
    ),
    Scenario(
        "other_containers",
        SOLUTION
        + "import numpy\nfirst = bpe_encode\ndef bpe_encode(text, merges): return tuple(map(numpy.int64, first(text, merges)))\n",
    ),
    # A syntax error costs one exercise.
    Scenario(
        "missing_colon",
        SOLUTION.replace("if mask is not None:", "if mask is not None", 1),
        {"attention": "raised"},
        "SyntaxError at transformer.py, line",
    ),
    Scenario(
        "open_bracket", answering(layer_norm="return (x +"), {"layer_norm": "raised"}, "return (x +"
    ),
    Scenario("open_string", answering(layer_norm='"""note\nreturn x'), {"layer_norm": "raised"}),
    Scenario(
        "bad_indent",
        answering(FeedForward="h = x\n  return h"),
        {"FeedForward": "raised"},
        "return h",
    ),
    Scenario(
        "stray_break", answering(merge_heads="break"), {"merge_heads": "raised"}, "SyntaxError"
    ),
    Scenario(
        "broken_cell",
        in_notebook(*cells(attention="def attention(q, k, v:\n    pass")),
        {"attention": "raised"},
        "cell 2, line 1",
    ),
    Scenario(
        "broken_under_if",
        SOLUTION + "if True:\n    def merge_heads(x)\n        pass",
        {"merge_heads": "raised"},
        "SyntaxError",
    ),
    # Two files.
    Scenario(
        "script_and_stub_notebook", {"transformer.py": SOLUTION, "transformer.ipynb": STUB_NOTEBOOK}
    ),
    Scenario("notebook_and_stub_script", {"transformer.py": STUB, "copy.ipynb": NOTEBOOK}),
    Scenario(
        "both_changed",
        {"transformer.py": WRONG, "transformer.ipynb": NOTEBOOK},
        says="differ in `layer_norm`",
    ),
    Scenario("untouched", STUB, NOTHING),
    # No score, and the cause.
    Scenario("nothing", {}, status="missing"),
    *(
        Scenario(name, files, says=cause, status="unreadable")
        for name, files, cause in [
            ("empty", "", "is empty"),
            ("cut_off", {"transformer.ipynb": NOTEBOOK[:900]}, "not valid JSON"),
            ("cut_off_beside_a_stub", {"a.ipynb": NOTEBOOK[:900], "transformer.py": STUB}, "JSON"),
            ("other_json", {"transformer.ipynb": '{"cells": 3}'}, "not a notebook"),
            ("deep_json", {"transformer.ipynb": '{"cells":' + "[" * 200_000}, "damaged"),
            ("pdf", {"transformer.pdf": "%PDF-1.7"}, "only pdf/transformer.pdf"),
            ("pdf_renamed", "%PDF-1.7", "is a PDF"),
            ("web_page", {"transformer.ipynb": "<!DOCTYPE html>"}, "web page"),
            ("utf_16", {"transformer.py": SOLUTION.encode("utf-16")}, "Save it as UTF-8"),
            ("another_week", "def softmax(x):\n    return x", "another assignment"),
            ("broken_zip", {"work.zip": zipped({"t.py": SOLUTION})[:200]}, "work.zip cannot be"),
            ("empty_zip", {"work.zip": zipped({})}, "an empty archive"),
            ("too_much_code", SOLUTION + "x = 1\n" * 200_000, "limit of 500 kB"),
            ("zip_bomb", {"a.zip": zipped({"t.py": " " * 60 * 2**20})}, "limit of 50 MB"),
            ("many_files", {"a.zip": zipped({f"{n}.py": "0" for n in range(5001)})}, "5000"),
            (
                "deep_zips",
                {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": "x"})})})},
                "limit of 3",
            ),
            (
                "link_to_a_classmate",
                {"transformer.py": Path("../clean/transformer.py")},
                "is a link",
            ),
        ]
    ),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade_scenarios(tmp_path_factory.mktemp("mess"), SCENARIOS)


@each(SCENARIOS)
def test_scenario(scenario, results):
    scenario.check(results[scenario.name])


def test_staff_hear_of_two_files_that_differ_and_of_nothing_else(results):
    assert [student for student in results if results[student]["flags"]] == ["both_changed"]
