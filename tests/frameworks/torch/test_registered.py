"""Custom operators that the user registers, in torch.export archives and TorchScript."""

import pytest
import torch
from script_cases import saved, trace
from support import custom
from support.command import CommandError
from support.compare import assert_matches

LIBRARY = torch.library.Library("test", "DEF")


def define(schema, kernel, fake=None):
    name = LIBRARY.define(schema)
    LIBRARY.impl(name, kernel, "CompositeExplicitAutograd")
    torch.library.register_fake(f"test::{name}", fake or kernel, lib=LIBRARY)


def fake_positives(x):
    count = torch.library.get_ctx().new_dynamic_size()
    return x.new_empty(count), x.new_empty(count, dtype=torch.int64)


define("affine(Tensor x, float scale, float shift=0.0) -> Tensor", lambda x, scale, shift=0.0: x * scale + shift)
define(
    "positives(Tensor x) -> (Tensor, Tensor)", lambda x: (x[x > 0], (x.flatten() > 0).nonzero()[:, 0]), fake_positives
)
define(
    "describe(Tensor x, Tensor? absent, Tensor[] more, int i, bool on, str s, int[] ints, *, float[] reals) -> Tensor",
    lambda x, *_, **__: x.new_zeros(1000, dtype=torch.uint8),
)


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv2d(3, 3, 2)

    def forward(self, x):
        x = self.conv(torch.ops.test.affine(self.conv(x), 2.0, 0.25))
        values, places = torch.ops.test.positives(torch.ops.test.affine(x, -1.0))
        return -values, places


class Described(torch.nn.Module):
    def forward(self, x):
        return torch.ops.test.describe(x, None, [x[:1], x[1:]], -3, True, "word", [1, 2], reals=[1.5])


def save(module, x, way, folder):
    if way == "exported":
        torch.export.save(torch.export.export(module, (x,)), folder / "model.pt2")
        return folder / "model.pt2"
    return saved(module if way == "scripted" else trace(module, x))


@pytest.mark.parametrize("way", ["exported", "scripted", "traced"])
def test_among_other_operators(way, mode, tmp_path):
    network, x = Network().requires_grad_(False), torch.randn(1, 3, 5, 6)
    outputs = custom.run(save(network, x, way, tmp_path), [x.numpy()], mode)
    for got, want in zip(outputs, network(x), strict=True):
        assert_matches(got, want.numpy())


@pytest.mark.parametrize(("way", "names"), [("exported", ("i", "on", "s", "ints")), ("scripted", "3456")])
def test_arguments(way, names, tmp_path):
    x = torch.randn(4)
    (text,) = custom.run(save(Described(), x, way, tmp_path), [x.numpy()])
    inputs = {"input0": "4", "input1": "-1", "input2": "1", "input3": "3"}
    attributes = dict(zip(names, ("-3", "1", "'word'", "[1,2]"), strict=True))
    assert custom.described(text) == inputs | attributes | {"reals": "[1.50]"}


def test_a_number_that_only_a_run_knows_is_refused(tmp_path):
    class Scaled(torch.nn.Module):
        def forward(self, x):
            return torch.ops.test.affine(x, float(x.sum()))

    with pytest.raises(CommandError, match="test::affine"):
        custom.run(save(Scaled(), None, "scripted", tmp_path), [torch.randn(2).numpy()])
