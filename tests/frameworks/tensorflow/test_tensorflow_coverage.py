"""No TensorFlow operator is mapped without a test."""

import pytest
from support import coverage


@pytest.mark.after_folder
def test_every_mapping_is_tested():
    assert coverage.untested("tensorflow") == []
