"""Whole networks match PyTorch in each format. Without --all-families, a quick few do."""

import pytest
from support.command import Mode, run
from support.compare import assert_matches
from torch_models import NETWORKS, Files

QUICK = ("mobilenet_v3_small", "generator", "minilm")
TOLERANCE = 1e-4


@pytest.fixture(scope="module", params=NETWORKS)
def files(request, tmp_path_factory):
    if request.param not in QUICK and not request.config.getoption("--all-families"):
        pytest.skip("it needs --all-families")
    return Files(request.param, request.config.getoption("--keep-models") or tmp_path_factory.mktemp("models"))


@pytest.mark.parametrize("suffix", ["pt", "pt2", "onnx"])
def test_network(files, suffix):
    for index, (inputs, expected) in enumerate(files.calls()):
        assert_matches(run(files.path(suffix), inputs, mode=Mode(compiled=index > 0)), [expected], TOLERANCE)
