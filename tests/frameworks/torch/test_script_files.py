"""The ways to save TorchScript, its inputs and outputs, and files that are something else."""

import io
from typing import NamedTuple

import pytest
import torch
import torch.backends.xnnpack
from script_cases import check, flat, freeze, quietly, rewritten, saved, script, trace
from support.command import MODES, CommandError, run, thimble, thimble_json
from support.compare import assert_matches
from torch import Tensor, nn
from torch.utils.mobile_optimizer import optimize_for_mobile

X = torch.tensor([[0.5, 1.0, 2.0], [0.25, 3.0, -1.0]])
COMPILED = MODES[1]


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1), nn.BatchNorm2d(4), nn.ReLU6(inplace=True))
        self.depthwise, self.up = nn.Conv2d(4, 4, 3, padding=1, groups=4), nn.ConvTranspose2d(4, 6, 3, 2, 1, 1, 2)
        self.sound, self.head = nn.Conv1d(6, 5, 3), nn.Sequential(nn.Dropout(), nn.Linear(5, 3), nn.Hardtanh())
        self.stem[1].running_mean.normal_()

    def forward(self, x):
        x = self.stem(x)
        x = self.up(torch.relu(x + self.depthwise(x)))
        return self.head(self.sound(x.flatten(2)).mean(2))


def pictures():
    return torch.randn(1, 3, 8, 8), torch.randn(2, 3, 5, 9)


def lite(module):
    return quietly(module._save_to_buffer_for_lite_interpreter)()


def ports(model, tmp_path, *flags):
    (tmp_path / "model.pt").write_bytes(saved(model))
    report = thimble_json("inspect", tmp_path / "model.pt", *flags)
    return [(port["name"], port["type"], port["shape"]) for port in report["inputs"]]


@pytest.mark.parametrize("finish", [saved, freeze, lite], ids=["plain", "frozen", "lite"])
@pytest.mark.parametrize("make", [script, lambda model: trace(model, pictures()[0])], ids=["scripted", "traced"])
def test_ways_to_save(make, finish):
    check(finish(make(Net().eval())), *pictures())


def test_weights_that_are_channels_last_tied_or_of_other_types():
    check(Net().eval().to(memory_format=torch.channels_last), pictures()[0])
    tied = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3))
    tied[1].weight = nn.Parameter(tied[0].weight.t())
    check(tied, X)
    check(nn.Linear(3, 2).double(), X.double())


@pytest.mark.skipif(not torch.backends.xnnpack.enabled, reason="this build of PyTorch has no XNNPACK")
@pytest.mark.parametrize("make", [script, lambda model: trace(model, pictures()[0])], ids=["scripted", "traced"])
def test_optimize_for_mobile(make, tmp_path):
    file = lite(quietly(optimize_for_mobile)(make(Net().eval())))
    check(file, *pictures())
    (tmp_path / "model.ptl").write_bytes(file)
    assert "prepacked::conv2d_clamp_run" in thimble_json("inspect", tmp_path / "model.ptl")["operators"]


def with_code(body, parameters="x: Tensor"):
    """A file whose forward has this source, for what this build of PyTorch would not write."""
    source = f"class PlaceholderModule(Module):\n  def forward(self, {parameters}):\n"
    source += "".join(f"    {line.strip()}\n" for line in body.strip().splitlines())
    return rewritten(saved(double), lambda name, old: source if name.endswith("__torch__.py") else old)


def double(x: Tensor):
    return x * 2


def test_prepacked_operators(mode):
    file = with_code(
        """
        down = ops.prepacked.conv2d_clamp_prepack(w, None, [2, 1], [1, 0], [1, 2], 1, 0.)
        a = ops.prepacked.conv2d_clamp_run(x, down)
        up = ops.prepacked.conv2d_transpose_clamp_prepack(w, None, [2, 2], [1, 0], [1, 0], [1, 2], 1, None, 1.)
        b = ops.prepacked.conv2d_transpose_clamp_run(x, up)
        c = ops.prepacked.linear_clamp_run(w, ops.prepacked.linear_clamp_prepack(torch.view(w, [-1, 2]), None, -1, 1))
        return (a, b, c, torch._add_relu(x, x))
        """,
        "x: Tensor, w: Tensor",
    )
    x, w = torch.randn(1, 3, 5, 6), torch.randn(3, 3, 2, 2)
    a = torch.conv2d(x, w, None, (2, 1), (1, 0), (1, 2)).relu()
    b = torch.conv_transpose2d(x, w, None, 2, (1, 0), (1, 0), 1, (1, 2)).clamp(max=1)
    assert_matches(run(file, flat((x, w)), mode=mode), flat((a, b, (w @ w.view(-1, 2).t()).clamp(-1, 1), 2 * x.relu())))


def test_an_old_file_keeps_the_meaning_of_its_operators():
    file = with_code("return (torch.div(x, 2), torch.full([2], 3))")
    check(
        rewritten(file, lambda name, old: "3" if name.endswith("version") else old),
        torch.tensor([7, -7]),
        modes=MODES[:1],
    )


class Methods(nn.Module):
    def forward(self, x: Tensor, scale: float = 2.0, shift: Tensor | None = None, flip: bool = False):
        y = x * scale if shift is None else x * scale + shift
        return {"y": y.flip(0) if flip else y, "count": torch.tensor(x.numel())}

    @torch.jit.export
    def repeat(self, x: Tensor, times: int, sizes: list[int]):
        return x.repeat(times, 1) + sum(sizes), sizes[-1] * times


def test_methods_scalars_and_defaults():
    check(Methods(), X, modes=MODES)
    check(Methods(), (X, 0.1), (X, 0.1, X), modes=MODES[:1])
    check(Methods(), (X, -1.5, X, True), (X, 3.0, X, False), names=["x", "scale", "shift", "flip"])
    check(Methods(), (X, 2, [4, 5, 6]), method="repeat")


def test_inputs_and_outputs_by_name(mode):
    got = run(saved(Methods()), {"flip": True, "x": X.numpy()}, ["count", "output_0"], mode)
    assert_matches(got, flat((6, 2 * X.flip(0))))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"signature": "lost"}, 'no method "lost"; it has forward, repeat'),
        ({"inputs": {"y": 1}}, r'no input "y"; it is called as forward\(x, scale, shift, flip\)'),
        ({"outputs": ["output_2"]}, 'no output "output_2"'),
        ({"inputs": {"scale": 1.0}}, 'no file is given for input "x"'),
    ],
)
def test_wrong_names(options, message):
    with pytest.raises(CommandError, match=message):
        run(saved(Methods()), **{"inputs": flat(X)} | options)


class Box(NamedTuple):
    corner: Tensor
    size: int


def containers(pair: tuple[Tensor, float], box: Box, items: list[Tensor], named: dict[str, Tensor]):
    return pair[0] * pair[1] + box.corner * box.size, torch.stack(items), named["b"] - named["a"]


class Picks(nn.Module):
    def forward(self, items, named):
        return items[1] + named["a"]


def test_containers_as_inputs():
    names = ["pair/0", "pair/1", "box/corner", "box/size", "items/0", "items/1", "named/a", "named/b"]
    check(containers, ((X, 0.5), Box(X, 3), [X, -X], {"a": X, "b": X * X}), names=names)
    check(trace(Picks(), ([X, X], {"a": X})), ([X, -X], {"a": X * X}))


class Text(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 4)
        self.layer = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)

    def forward(self, words, padding):
        return self.layer(self.embed(words), src_key_padding_mask=padding)


def test_types_and_ranks_are_found_from_use(tmp_path):
    assert ports(Net().eval(), tmp_path) == [("x", "float32", [-1, 3, -1, -1])]
    assert ports(nn.Linear(3, 2), tmp_path) == [("input", "float32", None)]
    assert ports(nn.LSTM(3, 2), tmp_path) == [("input", "float32", [-1, -1, -1])]
    assert ports(Text().eval(), tmp_path)[0] == ("words", "int64", [-1, -1])


def test_a_traced_file_goes_by_its_example(tmp_path):
    assert ports(trace(nn.ReLU(), torch.ones(2, 3, dtype=torch.uint8)), tmp_path) == [("input", "uint8", [-1, -1])]


def by_rank(x: Tensor, y: Tensor):
    return x.sum(x.dim() - 1) * y.dim(), y.flatten()


def test_a_small_model_that_takes_any_rank_is_compiled_for_each():
    check(by_rank, (X, X), (X[0], X[None]), (X[None, None], X[0, 0]), modes=[COMPILED])


def test_stated_inputs(tmp_path):
    assert ports(double, tmp_path, "--input", "x:int16[2,-1]") == [("x", "int16", [2, -1])]
    with pytest.raises(CommandError, match=r"not of the form NAME:TYPE\[DIMS\]"):
        ports(double, tmp_path, "--input", "x:float[2]")
    with pytest.raises(CommandError, match="the type is int64, but the model takes float32"):
        run(saved(double), flat(X.long()), mode=COMPILED)


def test_bench_needs_no_shape(tmp_path):
    (tmp_path / "model.pt").write_bytes(saved(Net().eval()))
    assert "[1, 3, 224, 224]" in thimble("bench", tmp_path / "model.pt", "--runs", 1)


def test_one_error_names_every_unsupported_operator_that_the_outputs_need():
    file = with_code("""
        a = torch.first_lost(x)
        b = torch.second_lost(torch.relu(a))
        return (torch.add(b, torch.third_lost(x)), torch.neg(x))
        """)
    with pytest.raises(CommandError, match="3 operators .* aten::first_lost.* aten::second_lost.* aten::third_lost"):
        run(file, flat(X))
    assert_matches(run(file, flat(X), ["output_1"]), flat(-X))
    with pytest.raises(CommandError, match="aten::lost_"):
        run(with_code("_0 = torch.lost_(x)\nreturn x"), flat(X))


@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.parametrize(
    ("pick", "message"),
    [
        (lambda model: model.state_dict(), "state_dict: it holds weights but no model"),
        (lambda model: {"epoch": 3, "model": model.state_dict()}, "state_dict: it holds weights but no model"),
        (lambda model: model, "pickled nn.Module"),
    ],
)
def test_a_checkpoint_is_told_how_to_be_exported(pick, message, is_zip):
    file = io.BytesIO()
    torch.save(pick(nn.Linear(3, 2)), file, _use_new_zipfile_serialization=is_zip)
    with pytest.raises(CommandError, match=f"{message}.*torch.export.save"):
        run(file.getvalue(), flat(X))
