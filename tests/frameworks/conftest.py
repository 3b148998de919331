"""Tests against the real frameworks. THIMBLE is the command to test; by default, the release build's."""

import os
from pathlib import Path

import pytest
from support import arrays, delegate
from support.command import MODES

# oneDNN and Grappler would stand between a test and the operator that it names.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")


def pytest_addoption(parser):
    parser.addoption("--all-families", action="store_true", help="run a model of every family, not just a quick few")
    parser.addoption("--keep-models", type=Path, help="a folder in which to keep, and find again, PyTorch's networks")
    parser.addoption("--through-delegate", action="store_true", help="run the TFLite tests' models in the delegate")


def pytest_configure(config):
    delegate.stands_for_command = config.option.through_delegate
    config.addinivalue_line("markers", "after_folder: runs last, and only if every test file in its folder is run")


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: item.get_closest_marker("after_folder") is not None)
    is_filtered = config.option.keyword or config.option.markexpr or any("::" in word for word in config.args)
    files = {item.path for item in items}
    for item in items:
        is_partial = is_filtered or not files.issuperset(item.path.parent.glob("test_*.py"))
        if is_partial and item.get_closest_marker("after_folder"):
            item.add_marker(pytest.mark.skip(reason="only some of the tests were chosen"))


@pytest.fixture(autouse=True)
def _seeded_arrays():
    arrays.reseed()


@pytest.fixture(params=MODES, ids=["direct", "compiled-reference"])
def mode(request):
    return request.param


@pytest.fixture
def cases():
    """A Cases, whose graph is TensorFlow's default one during the test."""
    from support.tf_graphs import Cases  # noqa: PLC0415 (TensorFlow is slow to load, and not every test needs it)

    made = Cases()
    with made.graph.as_default():
        yield made
