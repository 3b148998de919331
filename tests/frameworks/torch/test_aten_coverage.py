"""Every Core ATen operator for inference is mapped, and none is mapped without a test."""

import pytest
import torch
from support import coverage
from support.command import thimble_json


def core_operators():
    names = {schema.name.removeprefix("aten::") for schema in torch._C._jit_get_all_schemas()}
    packets = {name: getattr(torch.ops.aten, name, None) for name in names if "::" not in name}
    return {
        name
        for name, packet in packets.items()
        if isinstance(packet, torch._ops.OpOverloadPacket)
        and any(torch.Tag.core in getattr(packet, overload).tags for overload in packet.overloads())
    }


def test_core_aten_is_mapped():
    inference = {name for name in core_operators() if not name.endswith("_backward")}
    assert len(inference) > 140
    assert sorted(inference - set(thimble_json("operators")["pytorch"])) == []


def test_each_mapping_names_a_real_operator():
    import torch.ao.quantization.fx._decomposed  # noqa: F401 (it registers operators)

    known = {schema.name.removeprefix("aten::") for schema in torch._C._jit_get_all_schemas()}
    assert sorted(set(thimble_json("operators")["pytorch"]) - known) == []


@pytest.mark.after_folder
def test_every_mapping_is_tested():
    assert coverage.untested("pytorch") == []
