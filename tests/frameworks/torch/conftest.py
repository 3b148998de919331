"""Fixtures for the tests against PyTorch."""

import pytest
import torch
from torch_cases import WAYS, Checker

torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _seeded_torch():
    torch.manual_seed(0)


@pytest.fixture(params=WAYS)
def check(request, tmp_path):
    return Checker(request.param, tmp_path)


@pytest.fixture
def check_scripted(tmp_path):
    return Checker("scripted", tmp_path)
