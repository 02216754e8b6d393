"""The pytest fixtures through which a test reaches the code under test."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from autograder.sandbox.proxy import Impl
    from autograder.suite.context import TestContext
    from autograder.suite.expect import Expect
    from autograder.suite.rand import Rand

CONTEXT = pytest.StashKey["TestContext"]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "exercise(name): the exercise that this test is about")


def _context(request: pytest.FixtureRequest) -> "TestContext":
    if CONTEXT not in request.node.stash:
        pytest.fail("This fixture needs a test marked with @pytest.mark.exercise(name).", False)
    return request.node.stash[CONTEXT]


@pytest.fixture
def impl(request: pytest.FixtureRequest) -> "Impl":
    """The code under test."""
    return _context(request).impl


@pytest.fixture
def rand(request: pytest.FixtureRequest) -> "Rand":
    """Inputs, which are the same for the reference and for every submission."""
    return _context(request).rand


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> "Expect":
    """Checks, which record the reference and compare everyone else with it."""
    return _context(request).expect
