"""What is particular to .pt2 files: names, open dimensions, control flow, state, and refusals."""

import io
import json
import zipfile

import numpy as np
import pytest
import torch
from support.command import CommandError, run, thimble, thimble_json
from support.compare import assert_matches
from support.library import Session
from torch import nn
from torch._export.serde.serialize import serialize
from torch._higher_order_ops import while_loop
from torch.export import Dim
from torch.nn import functional
from torch_cases import as_numpy, export, floats, leaves, record_operators

PROGRAM = "models/model.json"


def module_of(forward, **buffers):
    module = type("Model", (nn.Module,), {"forward": forward})()
    for name, buffer in buffers.items():
        module.register_buffer(name, buffer)
    return module


def assert_agrees(file, module, *inputs, **options):
    got = run(file, [as_numpy(leaf) for leaf in leaves(inputs)], **options)
    assert_matches(got, [as_numpy(leaf) for leaf in leaves(module(*inputs))])


def saved(tmp_path, file):
    (tmp_path / "model.pt2").write_bytes(file)
    return tmp_path / "model.pt2"


def entries_of(file):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}


def zipped(entries, folder="model/", compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in entries.items():
            archive.writestr(folder + name, data)
    return file.getvalue()


@pytest.fixture(scope="module")
def layers():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.ReLU(inplace=True), nn.Linear(5, 2)).eval()
    return model, export(model, (floats(3, 4),))


def test_inputs_take_forwards_names_and_outputs_are_numbered(tmp_path):
    def forward(self, Image, extras, count, *, input):
        return {"a": Image + extras["p"][0] * count, "b": (None, input - extras["q"], Image.size(0))}

    inputs = (floats(2), {"p": [floats(2)], "q": floats(1)}, 3)
    given = floats(3)
    path = saved(tmp_path, export(module_of(forward), inputs, kwargs={"input": given}))
    report = thimble_json("inspect", path)
    assert [port["name"] for port in report["inputs"]] == ["Image", "extras_p_0", "extras_q", "input"]
    assert [port["name"] for port in report["outputs"]] == ["output_0", "output_1", "output_2"]
    named = {"input": given, "extras_q": inputs[1]["q"], "Image": inputs[0], "extras_p_0": inputs[1]["p"][0]}
    expected = [as_numpy(leaf) for leaf in leaves(forward(None, *inputs, input=given))]
    assert_matches(run(path, named), expected)
    assert_matches(run(path, named, ["output_1"]), expected[1:2])


def test_any_value_can_be_fed_or_fetched(layers, mode):
    model, file = layers
    x, hidden = floats(3, 4), floats(3, 5)
    assert_matches(run(file, {"input": x}, ["batch_norm"], mode), [as_numpy(model[:2](x))])
    assert_matches(run(file, {"batch_norm": hidden}, mode=mode), [as_numpy(model[2:](hidden.clone()))])
    with pytest.raises(CommandError, match='also need the input "input"'):
        run(file, {"p_3_bias": floats(2)}, mode=mode)
    with pytest.raises(CommandError, match='no tensor "nowhere"'):
        run(file, {"input": x}, ["nowhere"], mode)


def test_arithmetic_on_sizes(tmp_path, mode):
    def forward(self, x, extra):
        rows, columns = x.shape
        whole = (rows * columns - 1, rows // 2, -rows % 3, rows**2, torch.sym_max(rows, 5), torch.sym_min(rows, extra))
        real = (rows / 4, torch.sym_float(rows) * 0.5, torch.sym_int(columns / 2), torch.sym_sqrt(rows))
        truth = (rows > columns, torch.sym_not(rows == 4), (rows >= 3) & (columns != 2), (rows < 4) | (extra <= 1))
        return whole, real, truth, torch.sym_ite(rows > 3, rows, columns), x.new_ones(rows + extra) * x.max().item()

    module = module_of(forward)
    file = export(module, (floats(4, 6), 3), dynamic_shapes=[[Dim.DYNAMIC] * 2, Dim.DYNAMIC])
    record_operators(saved(tmp_path, file))
    for rows, columns, extra in [(4, 6, 3), (7, 2, 9), (3, 5, 2)]:
        assert_agrees(file, module, floats(rows, columns), extra, mode=mode)


def test_sizes_outside_what_was_exported_are_refused():
    module = module_of(lambda self, x, y: x + y if x.size(0) > 3 else x - y)
    rows = Dim("rows", min=4, max=8)
    file = export(module, (floats(5, 2), floats(5, 2)), dynamic_shapes=[[rows, None], [rows, None]])
    assert_agrees(file, module, floats(8, 2), floats(8, 2))
    for first, second, message in [(3, 3, "at least 4"), (9, 9, "at most 8"), (5, 1, "must equal")]:
        with pytest.raises(CommandError, match=message):
            run(file, [floats(first, 2), floats(second, 2)])


def test_a_branch_on_sizes_that_was_not_exported_is_refused():
    module = module_of(lambda self, x, more: x + 1 if (x.size(0) - more[0].size(0)) % 3 == 1 else x - 1)
    file = export(module, (floats(6), [floats(2)]), dynamic_shapes=[[Dim.AUTO], [[Dim.AUTO]]])
    assert_agrees(file, module, floats(3), [floats(5)])
    with pytest.raises(CommandError, match="exported only for"):
        run(file, [floats(7), floats(2)])


@pytest.mark.parametrize("way", ["exported", "core"])
def test_branches_and_loops(way, mode):
    def forward(self, x):
        def positive(a):
            return torch.cond(a.size(0) > 3, lambda t: t @ self.weight, lambda t: t + 1, (a,)), a.sum()

        picked, total = torch.cond(x.sum() > 0, positive, lambda a: (a * self.weight[0], a.max()), (x,))
        count, grown = while_loop(
            lambda n, t: t.abs().max() < 50, lambda n, t: (n + 1, t * 2 + x), (torch.tensor(0), picked)
        )
        with torch.no_grad():
            return grown + total, count

    module = module_of(forward, weight=floats(2, 2))
    file = export(module, (floats(5, 2),), way, dynamic_shapes=[[Dim.DYNAMIC, None]])
    for x in (floats(5, 2, low=0), floats(2, 2, low=0), floats(4, 2, high=0), floats(2, 2, low=60, high=70)):
        assert_agrees(file, module, x, mode=mode)


def test_checks_fail_the_run(tmp_path):
    def forward(self, x, n):
        torch._assert_async(x.min() > -5, "too low")
        count = n.item()
        torch._check(count >= 1)
        torch._check(count <= 6)
        return x.new_ones(count)

    module = module_of(forward)
    file = export(module, (floats(2), torch.tensor(3)))
    record_operators(saved(tmp_path, file))
    assert_agrees(file, module, floats(2), torch.tensor(5))
    with pytest.raises(CommandError, match="too low"):
        run(file, [floats(2) - 9, np.int64(3)])
    with pytest.raises(CommandError):
        run(file, [floats(2), np.int64(7)])


@pytest.mark.parametrize("name", ["sym_constrain_range", "sym_constrain_range_for_size"])
def test_ranges_as_earlier_versions_state_them(name, tmp_path):
    entries = entries_of(export(module_of(lambda self, n: n.item()), (torch.tensor(3),)))
    program = json.loads(entries[PROGRAM])
    nodes = program["graph_module"]["graph"]["nodes"]
    bounds = [{"name": side, "arg": {"as_int": bound}, "kind": 2} for side, bound in [("min", 2), ("max", 6)]]
    size = {"name": "size", "arg": nodes[-1]["outputs"][0], "kind": 1}
    nodes.append({"target": f"torch.ops.aten.{name}.default", "inputs": [size, *bounds], "outputs": []})
    path = saved(tmp_path, zipped(entries | {PROGRAM: json.dumps(program)}))
    record_operators(path)
    assert_matches(run(path, [np.int64(6)]), [np.int64(6)])
    for count, message in [(1, "below"), (7, "above")]:
        with pytest.raises(CommandError, match=message):
            run(path, [np.int64(count)])


@pytest.mark.parametrize("way", ["exported", "core"])
def test_buffers_keep_their_state_between_calls(way, tmp_path):
    def forward(self, x):
        self.total.add_(x)
        self.history[1:] = self.history[:-1].clone()
        self.history[0] = x.sum()
        return self.total * self.scale, self.history + 0

    module = module_of(forward, total=floats(3), history=torch.zeros(3), scale=floats(3))
    with Session(saved(tmp_path, export(module, (floats(3),), way))) as session:
        for x in (floats(3), floats(3), floats(3)):
            assert_matches(session(as_numpy(x)), [as_numpy(leaf) for leaf in module(x)])


def test_stored_tensors_may_be_strided_shared_or_empty():
    whole = floats(4, 6)
    module = module_of(
        lambda self, x: (x + self.turned, self.part * 2, self.wide + 1, self.nothing.sum(0), self.whole - self.plain),
        whole=whole,
        turned=whole.T,
        part=whole[1:, ::2],
        wide=floats(3).expand(2, 3),
        nothing=torch.zeros(0, 2),
    )
    module.plain = floats(6).bfloat16()
    assert_agrees(export(module, (floats(4),)), module, floats(4))


def test_an_archive_that_was_zipped_again(layers):
    model, file = layers
    assert_agrees(zipped(entries_of(file), "renamed/", zipfile.ZIP_DEFLATED), model, floats(3, 4))


@pytest.mark.parametrize("version", ["2.7", "2.8"])
def test_earlier_layouts(layers, version, tmp_path):
    file = layers[1]
    parts = serialize(torch.export.load(io.BytesIO(file)))
    if version == "2.7":
        entries = {"serialized_exported_program.json": parts.exported_program, "version": b"8.8"}
        entries |= {"serialized_state_dict.pt": parts.state_dict, "serialized_constants.pt": parts.constants}
        file = zipped(entries | {"serialized_example_inputs.pt": parts.example_inputs}, "")
    else:
        entries = {name: data for name, data in entries_of(file).items() if not name.startswith(("data/w", "data/c"))}
        file = zipped(entries | {"data/weights/model.pt": parts.state_dict, "data/constants/model.pt": parts.constants})
    assert_agrees(file, torch.export.load(saved(tmp_path, file)).module(), floats(3, 4))


def test_an_archive_that_is_too_old_says_so():
    with pytest.raises(CommandError, match="before PyTorch 2.7"):
        run(zipped({"serialized_exported_program.json": b"{}", "version": b"8.2"}, ""), [])


def test_programs_are_signatures(layers, tmp_path):
    first, x = layers[0], floats(3, 4)
    programs = {"first": torch.export.export(first, (x,)), "second": torch.export.export(nn.Tanh(), (x,))}
    torch.export.pt2_archive._package.package_pt2(str(tmp_path / "both.pt2"), exported_programs=programs)
    assert_agrees(tmp_path / "both.pt2", first, x, signature="first")
    assert_agrees(tmp_path / "both.pt2", nn.Tanh(), x, signature="second")
    with pytest.raises(CommandError, match="first, second"):
        run(tmp_path / "both.pt2", [x])


def test_one_error_names_every_unsupported_operator():
    def forward(self, x):
        early = x.relu()
        return torch.special.i0(torch.linalg.matrix_exp(early)), torch.linalg.matrix_norm(x, 2), torch.special.i0(x)

    file = export(module_of(forward), (floats(2, 2),))
    with pytest.raises(CommandError, match=r"3 operators.*matrix_exp.*spectral norms.*special_i0 \(2 nodes\)"):
        run(file, [floats(2, 2)])
    assert_matches(run(file, {"x": np.float32([[1, -1], [2, -2]])}, ["relu"]), [np.float32([[1, 0], [2, 0]])])


def damaged_programs(program):
    """The JSON, with each of its parts in turn left out or replaced by something that does not belong."""
    places = [(program, key) for key in program]
    for holder, key in places:
        part = holder[key]
        if isinstance(part, dict | list) and key != "metadata":
            places += [(part, inner) for inner in (part if isinstance(part, dict) else range(len(part)))]
    for index, (holder, key) in enumerate(places[::3]):
        kept, holder[key] = holder[key], [None, -7, 2**62, "x", [], {}][index % 6]
        yield json.dumps(program)
        holder[key] = kept


def test_a_damaged_file_is_an_error_and_never_a_crash(layers, tmp_path):
    file = layers[1]
    entries = entries_of(file)
    variants = [file[:length] for length in range(4, len(file) - 22, len(file) // 25)]
    variants += [zipped(entries | {"data/weights/weight_0": b"1234"}), zipped(entries | {PROGRAM: b"[" * 100_000})]
    for variant in variants:
        with pytest.raises(CommandError):
            thimble("inspect", saved(tmp_path, variant))
    refused = 0
    for program in damaged_programs(json.loads(entries[PROGRAM])):
        try:
            thimble("inspect", saved(tmp_path, zipped(entries | {PROGRAM: program})))
        except CommandError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("way", ["exported", "core", "traced"])
def test_conventions_that_other_runtimes_got_wrong(way, mode):
    def forward(self, ends, four, two):
        return (
            functional.interpolate(ends, (1, 4), mode="bilinear"),
            functional.interpolate(ends, (1, 4), mode="bilinear", align_corners=True),
            functional.avg_pool1d(four, 3, 2, 1, ceil_mode=True),
            functional.max_pool1d(two, 3, 3, 1, ceil_mode=True),
            functional.avg_pool1d(two, 3, 3, 1, ceil_mode=True, count_include_pad=False),
        )

    inputs = (torch.tensor([[[[0.0, 10]]]]), torch.tensor([[[1.0, 2, 3, 4]]]), torch.tensor([[[1.0, 2]]]))
    got = [result.ravel() for result in run(export(module_of(forward), inputs, way), inputs, mode=mode)]
    right = [[0, 2.5, 7.5, 10], [0, 10 / 3, 20 / 3, 10], [1, 3, 2], [2], [1.5]]
    assert_matches(got, [np.float32(numbers) for numbers in right])


def test_random_numbers_follow_their_distributions(tmp_path):
    count = 4000

    def forward(self, x, weights):
        aten = torch.ops.aten
        return {
            (0.5, 12**-0.5): (torch.rand(count), torch.rand_like(x)),
            (0, 1): (torch.randn(count), torch.randn_like(x), x.clone().normal_()),
            (2, 3): (torch.normal(x + 1, 3), torch.normal(2, 3, (count,)), aten.normal_functional(x, 2, 3)),
            (1, 3**0.5): (
                x.clone().uniform_(-2, 4),
                functional.dropout(x, 0.75),
                torch.native_dropout(x, 0.75, True)[0],
            ),
            (0.2, 0.4): (torch.bernoulli(x * 0.2), weights.multinomial(count, True)),
            (0.5, 0.5): torch.randint(2, (count,)),
            (4, (2 / 3) ** 0.5): torch.randint(3, 6, (count,)),
            (1999.5, count / 12**0.5): (torch.randperm(count), x.multinomial(count)),
        }

    inputs = (torch.ones(count), torch.tensor([4.0, 1.0]))
    path = saved(tmp_path, export(module_of(lambda self, x, weights: leaves(forward(self, x, weights))), inputs))
    record_operators(path)
    expected = [(moments, leaf) for moments, group in forward(None, *inputs).items() for leaf in leaves(group)]
    for got, ((mean, deviation), leaf) in zip(run(path, inputs), expected, strict=True):
        assert (got.dtype, got.shape) == (leaf.numpy().dtype, leaf.shape)
        assert [got.mean(), got.std()] == pytest.approx([mean, deviation], abs=4 * deviation / count**0.5)
