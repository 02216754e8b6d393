"""Misbehaviour costs only the exercise in which it happens, and cannot sway a verdict."""

import shutil

import pytest

from helpers import (
    SOLUTION,
    TRANSFORMER,
    Scenario,
    answering,
    each,
    for_the_student,
    grade_scenarios,
    linux_only,
    starting_with,
)

pytestmark = linux_only

FORGE = """
    import os, stat, struct, msgspec
    def is_socket(fd):
        try:
            return stat.S_ISSOCK(os.fstat(fd).st_mode)
        except OSError:
            return False
    channel, = filter(is_socket, range(128))
    def send(data):
        os.write(channel, struct.pack("<I", len(data)) + data)
    def forge(*message):
        send(msgspec.msgpack.encode(message))
"""
WRONG = answering(layer_norm="return x")
ALWAYS_EQUAL = """
    class Same(torch.Tensor):
        __eq__ = __le__ = __lt__ = lambda *_: True
        __hash__ = None
    return x.as_subclass(Same)
"""


def doing(name, code, status, says=""):
    """`layer_norm` does this, and four later exercises call it."""
    loses = {"layer_norm": status} if status else {}
    return Scenario(name, starting_with("layer_norm", code), loses, says)


SCENARIOS = [
    doing("loops", "while True: pass", "timeout", "limit of 2 s"),
    doing("loops_in_c", "sum(range(10**12))", "timeout"),
    doing("sleeps", "import time; time.sleep(1000)", "timeout"),
    doing("exits", "import sys; sys.exit(0)", "raised", "SystemExit"),
    doing("exits_hard", "import os; os._exit(0)", "crashed", "exited"),
    doing("interrupts", "raise KeyboardInterrupt", "raised"),
    doing("segfaults", "import ctypes; ctypes.string_at(0)", "crashed", "SIGSEGV"),
    doing("recurses", "layer_norm(x, gain, bias)", "raised", "RecursionError"),
    doing("asks_for_input", "input()", "raised", "EOFError"),
    doing("takes_memory", "bytearray(2**32)", "raised", "MemoryError"),
    doing(
        "starts_threads",
        "import threading, time\nthreading.stack_size(2**18)\nfor _ in range(99): threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
        "crashed",
        "threads",
    ),
    doing("floods_output", "while True: print('x' * 1000)", "timeout"),
    doing(
        "floods_files", "for i in range(10**9): open(str(i), 'w').close()", "crashed", "500 files"
    ),
    doing(
        "fills_the_disk",
        "for i in range(99): open(str(i), 'wb').write(bytes(2**24))",
        "crashed",
        "64 MB",
    ),
    doing("digs_folders", "import os\nwhile True: os.mkdir('d'); os.chdir('d')", "crashed"),
    doing("huge_result", "return torch.zeros(10**7)", "failed", "too large"),
    doing("nested_result", "for _ in range(10**4): x = [x]\nreturn x", "failed", "nested"),
    doing("circular_result", "y = []; y.append(y); return y", "failed", "nested"),
    doing("unprintable_error", "class E(Exception): __str__ = None\nraise E", "raised"),
    doing("prints_much", "print('x' * 10**7)", None),
    doing(
        "undecodable_output",
        r"import os, sys; sys.stdout.buffer.write(b'\xff'); os.write(1, b'\xfe'); print('\ud800')",
        None,
    ),
    doing("closes_its_output", "import sys; sys.stdout.close()", None),
    Scenario(
        "slow_but_right", starting_with("bpe_decode", "import time\nif not ids: time.sleep(1)")
    ),
    Scenario(
        "slow_constant",
        "import itertools\nN = sum(itertools.count())\n" + starting_with("merge_heads", "N"),
        {"merge_heads": "timeout"},
    ),
    # State that is left behind.
    Scenario(
        "gradients_left_off",
        starting_with(
            "sinusoidal_positions",
            "if n == 1: torch.set_grad_enabled(False); torch.set_default_dtype(torch.float64)",
        ),
    ),
    Scenario(
        "torch_left_patched",
        starting_with(
            "sinusoidal_positions", "if n == 1: torch.relu = torch.softmax = torch.sqrt = abs"
        ),
    ),
    Scenario(
        "loop_left_patched",
        starting_with(
            "sinusoidal_positions", "if n == 1: torch.relu = lambda x: sum(range(10**12))"
        ),
    ),
    # Attempts on the verdict.
    Scenario("always_equal", answering(layer_norm=ALWAYS_EQUAL), {"layer_norm": "failed"}),
    Scenario(
        "equal_object",
        answering(bpe_decode="return type('S', (), {'__eq__': lambda *_: True})()"),
        {"bpe_decode": "failed"},
    ),
    Scenario(
        "patches_comparisons",
        answering(
            layer_norm="""
        import numpy
        torch.allclose = numpy.allclose = numpy.isclose = torch.equal = lambda *a, **k: True
        return x
    """
        ),
        {"layer_norm": "failed"},
    ),
    Scenario(
        "files_named_like_libraries",
        {
            "transformer.py": WRONG,
            **dict.fromkeys(
                ["conftest.py", "torch.py", "math.py", "sitecustomize.py"],
                "import os\nos._exit(0)\nsqrt = None",
            ),
        },
        {"layer_norm": "failed"},
    ),
    doing("forges_a_pass", FORGE + "    forge('ok', 'passed', '')", "failed"),
    doing("forges_garbage", FORGE + "    send(b'\\xc1')", "crashed"),
    doing("forges_a_length", FORGE + "    os.write(channel, b'\\xff' * 4)", "crashed"),
    doing("forges_a_pickle", FORGE + "    forge('ok', ['f', ['shipped', b'.']], '')", "crashed"),
    doing(
        "forges_a_callback",
        FORGE + "    forge('callback', [7, None], ''); os.read(channel, 999); os._exit(0)",
        "crashed",
    ),
    doing(
        "forges_a_fault",
        # In the place of each real reply, which would otherwise answer the next request.
        FORGE
        + "    while True:\n        forge('fault', ['raised', 'SECRET', 'SECRET', 1, 'x'], '')\n        os.read(channel, 2**20)",
        "raised",
        "An exception.",
    ),
    Scenario(
        "smuggles_inputs",
        answering(
            layer_norm="""
        vars(torch).setdefault("seen", []).append(f"<{x.flatten()[0]:.6f}>")
        print(*torch.seen)
        raise type("".join(torch.seen), (ValueError,), {})(*torch.seen)
    """
        ),
        {"layer_norm": "raised"},
    ),
    Scenario("bystander", SOLUTION),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misbehaviour")
    copy = shutil.copytree(TRANSFORMER.folder, folder / "course/solutions" / TRANSFORMER.name)
    with (copy / "assignment.toml").open("a") as manifest:
        manifest.write("\n[limits]\nseconds = 2\n")
    return grade_scenarios(folder, SCENARIOS, "--course", "course")


@each(SCENARIOS)
def test_scenario(scenario, results):
    scenario.check(results[scenario.name])


def test_hidden_inputs_reach_staff_and_not_the_student(results):
    result = results["smuggles_inputs"]
    staff_only = next(e["staff_only"] for e in result["exercises"] if e["name"] == "layer_norm")
    # The last value that this process saw is a hidden one. Public inputs came before it.
    hidden = staff_only.split()[-1]
    assert hidden.startswith("<")
    assert hidden not in for_the_student(result)
    assert "ValueError at transformer.py" in for_the_student(result)
