import os
from pathlib import Path

import pytest
import thimble


@pytest.fixture
def models():
    return Path(os.environ["MODELS"])


@pytest.fixture
def start(models):
    """Makes a session for one of the models of make_models.cc."""
    return lambda name, **options: thimble.Session(thimble.Model(models / f"{name}.thimble"), **options)


@pytest.fixture
def refused():
    def expect(message, code=thimble.Code.INVALID_ARGUMENT):
        return pytest.raises(thimble.Error, match=message, check=lambda error: error.code is code)

    return expect
