"""A course of three exercises, and random notebooks that answer it.

Each answer multiplies by a factor that it gets from somewhere else: a constant, a table, a
helper file. Cells all over the notebook set those sources to the right factor or to a wrong one.
"""

import random
import textwrap

FACTORS = {"double": 2, "triple": 3, "quadruple": 4}
COURSE = {
    "multiples.py": "".join(f"def {name}(x):\n    return {k} * x\n" for name, k in FACTORS.items()),
    "solutions/01_factors/assignment.toml": 'title = "Factors"\nmodules = ["multiples"]\n'
    + "".join(f"exercises.{name}.points = 1\n" for name in FACTORS),
    "solutions/01_factors/test_public.py": "import pytest\n"
    + "".join(
        f'@pytest.mark.exercise("{name}")\ndef test_{name}(impl, rand, expect):\n'
        f'    "It is right."\n    expect.call(impl.{name}, rand.integer(1, 99))\n'
        for name in FACTORS
    ),
}
# For each source: the cells that make it, how an answer reads it, and ways to change it.
# N is the exercise's name, and V the factor.
SOURCES = [
    (["K_N = V"], "K_N", ["K_N = V", "for K_N in (7, V):\n    print(K_N)", "K_N = 0\nK_N += V", "def set_N():\n    global K_N\n    K_N = V\nset_N()", "globals()['K_N'] = V", "%time K_N = V"]),
    (["T_N = {'k': V}"], "T_N['k']", ["T_N['k'] = V", "T_N.update(k=V)", "alias = T_N\nalias |= {'k': V}", "for i, key in enumerate('k'):\n    T_N[key] = V", "def put(t, v):\n    t['k'] = v\ndef fill():\n    put(T_N, V)\nfill()", "T_N['loss'] = __import__('time').sleep(0.4)"]),
    (["import numpy as np\nA_N = np.eye(2) * V"], "A_N[1, 1]", ["np.fill_diagonal(A_N, V)", "A_N.fill(V)", "view = A_N[1]\nview[:] = V", "np.copyto(A_N, V)"]),
    (["class C_N:\n    k = V\n    def fit(self, v):\n        C_N.k = v"], "C_N.k", ["C_N().fit(V)", "setattr(C_N, 'k', V)", "%%capture\nC_N.k = V"]),
    (["def aid_N():\n    return V"], "aid_N()", ["def aid_N():\n    return V", "aid_N = lambda: V", "kept = aid_N\naid_N = lambda: 0\nprint(aid_N())\naid_N = kept", "if True:\n    def aid_N():\n        return V"]),
    (["%%writefile m_N.py\nK = 0", "%%writefile m_N.py\nK = 9", "%%writefile -a m_N.py\nK = V", "import m_N"], "m_N.K", ["m_N.K = V", "%%writefile m_N.py\nK = V + 0 * 12345"]),
    (["%%writefile r_N.py\nR_N = V\nif __name__ != '__main__':\n    R_N = 0", "%run r_N.py"], "R_N", ["R_N = V", "%run r_N"]),
    (["with open('N.txt', 'w') as file:\n    file.write('V')"], "int(open('N.txt').read())", ["%%writefile N.txt\nV", "import pathlib\npathlib.Path('N.txt').write_text('V')"]),
    (["import sys\nsys.path.append('lib')\nfrom package import TABLE as P_N\nP_N['N'] = V"], "P_N['N']", ["import package.base\npackage.base.TABLE['N'] = V", "P_N.update(N=V)"]),
    (["import json\nJ_N = json.load(open('data/zero.json'))\nJ_N.append(V)"], "J_N[-1]", ["J_N.append(V)", "J_N.insert(9, V)", "J_N += [V]"]),
]  # fmt: skip
BESIDE = {
    "lib/package/__init__.py": "from .base import TABLE",
    "lib/package/base.py": "TABLE = {}",
    "data/zero.json": "[0]",
}
EXPERIMENTS = [
    "print([N(x) for x in range(3)])",
    "import time\nfor i in range(2):\n    time.sleep(0.2)",
    "original = N\nN = lambda x: 0\nprint(N(1))\nN = original",
    "display(i := 5)\n!echo hello",
    "len?",
    "%%bash\nexit 0",
]
ERRORS = ["1 / 0", "import absent_library", "undefined_name", "raise SystemExit", "open('absent')"]


def generate(seed, messy):
    """The cells of a notebook.

    In a `messy` one, code follows an error in its cell, cells are swapped, a function's name is
    reused, and a slow statement changes a factor. The grader forgives those, so there it may pass
    what the kernel does not.
    """
    rng = random.Random(seed)
    threads = [_cells_of(name, rng, messy) for name in FACTORS]
    cells = []
    while threads := [thread for thread in threads if thread]:
        cells.append(rng.choice(threads).pop(0))
    for _ in range(rng.randrange(3) * messy):
        at = rng.randrange(len(cells) - 1)
        cells[at : at + 2] = cells[at + 1], cells[at]
    return cells


def _cells_of(name, rng, messy):
    def filled(text):
        factor = FACTORS[name] + rng.choice([0, 1])
        return text.replace("V", str(factor)).replace("N", name)

    def something():
        kind = rng.random()
        if kind < 0.45:
            return filled(rng.choice(changes))
        if kind < 0.55:
            return filled(rng.choice([definition, "def N(x):\n    return x * V"]))
        if kind < 0.75:
            return filled(rng.choice(EXPERIMENTS))
        change = filled(rng.choice([c for c in changes if "%" not in c] or ["pass"]))
        if messy:
            slow = "import time\nif not time.sleep(0.4):\n" + textwrap.indent(change, "    ")
            mess = [f"{rng.choice(ERRORS)}\n{change}", f"{change}\nprint(1 +)", slow]
            return rng.choice([*mess, f"out, {name} = 1, 2"])
        return rng.choice([f"{change}\n{rng.choice(ERRORS)}", "print(1 +)"])

    making, reading, changes = rng.choice(SOURCES)
    definition = f"def N(x):\n    return x * {reading}"
    cells = [*map(filled, making)]
    cells.insert(rng.randint(0, len(cells)), filled(definition))
    cells += [something() for _ in range(rng.randrange(3))]
    return [*cells, f'check_exercise("{name}")', *(something() for _ in range(rng.randrange(4)))]
