"""Branches, loops, exceptions and containers in scripted code."""

import enum
from typing import NamedTuple

import pytest
import torch
from script_cases import check, flat, saved
from support.command import MODES, CommandError, run, thimble_json
from support.compare import assert_matches
from torch import Tensor, nn

UP = torch.tensor([[0.5, 1.0, 2.0], [0.25, 3.0, -1.0]])
DOWN = -UP


def compiled_operators(model, path):
    path.write_bytes(saved(model))
    return thimble_json("inspect", path)["compiled_operators"]


def nested_branches(x: Tensor, count: int):
    if x.sum() > 0 and count > 1:
        return x * count, count + 1
    if x.max() > 2 or count < 0:
        y = x.exp() if count % 2 == 0 else x.t()
        y = y + 1
    else:
        y = torch.zeros(2)
    return y, -count


def test_branches():
    check(nested_branches, *[(x, count) for x in (UP, DOWN) for count in (2, 0, -3)])


def values_of_two_kinds(x: Tensor):
    is_up = bool(x.sum() > 0)
    bias: Tensor | None = None
    if is_up:
        bias = x.mean(0)
    mode = "floor" if is_up else "trunc"
    sizes = [6] if is_up else [3, 1, 2]
    y = x.long() if is_up else x.unsqueeze(0)
    if bias is not None:
        x = x + bias
    return torch.div(x, 0.7, rounding_mode=mode).reshape(sizes), y.dim(), y.float().sum(0), len(sizes)


def test_a_branch_may_decide_none_text_length_type_and_rank():
    check(values_of_two_kinds, UP, DOWN)


def optional_result(x: Tensor) -> Tensor | None:
    return x * 2 if x.sum() > 0 else None


def test_an_optional_output_is_empty_when_it_is_none(mode):
    assert_matches(run(saved(optional_result), flat(UP), mode=mode), flat(UP * 2))
    assert_matches(run(saved(optional_result), flat(DOWN), mode=mode), flat(torch.zeros(0)))


def squeezed(x: Tensor):
    y = x.squeeze(0)
    return y.transpose(0, -1), x[:, :1].squeeze().dim(), torch.stack([y, y], -1)


def test_squeezing_an_open_dimension():
    check(squeezed, UP, UP[:1])


def along(x: Tensor, axis: int, keep: bool):
    return x.sum(axis, keep), torch.cat([x, x], axis).softmax(axis), x.sort(0, keep)[0]


def test_an_input_may_be_an_axis_or_a_flag():
    check(along, (UP, 0, True), (UP, -1, False))


def loops(x: Tensor, count: int):
    total, steps = 0.0, 0
    for index in range(count):
        if index == 2:
            continue
        if x.abs().max() > 40:
            break
        for inner in range(index, 0, -2):
            total += inner * 0.5
        x = x * 1.5 + index
    while x.norm() > 1:
        x, steps = x / 2, steps + 1
    return x, total, steps


def test_loops():
    check(loops, (UP, 0), (UP, 4), (DOWN, 100))


def early_return(x: Tensor):
    for row in range(x.size(0)):
        for column in range(x.size(1)):
            if x[row, column] > 2.5:
                return row * 10 + column
    return -1


def test_return_from_a_loop():
    check(early_return, UP, DOWN)


def growing(x: Tensor, count: int):
    rows, sums, last = [x], torch.jit.annotate(list[float], []), torch.jit.annotate(Tensor | None, None)
    wide = x
    for index in range(count):
        rows.append(rows[-1] + rows[index // 2])
        if index % 2 == 1:
            sums.append(float(rows[-1].sum()))
        last = x if last is None else last * 2
        wide = torch.cat([wide, x[:, :1]], 1)
    rows[0] = rows.pop() * 2 if count > 0 else x
    joined = torch.cat(rows), torch.cat(rows[::-1], -1), torch.stack(rows, 1)
    return joined, torch.tensor(sums + [1.0]), sum(sums), len(rows), wide, x if last is None else last


def test_lists_and_tensors_that_grow_in_a_loop():
    check(growing, (UP, 0), (UP, 1), (DOWN, 5))


def list_of_pairs(x: Tensor, count: int):
    pairs = [(x * index, index) for index in range(count)]
    total = x
    for tensor, index in pairs:
        total = total + tensor * index
    return total, [index for _, index in pairs]


def test_a_list_of_tuples_of_unknown_length():
    check(list_of_pairs, (UP, 3))


def list_of_unknown_length(x: Tensor, count: int):
    return [x * index for index in range(count)]


def test_an_output_list_of_unknown_length_is_stacked(mode):
    got = run(saved(list_of_unknown_length), flat((UP, 3)), mode=mode)
    assert_matches(got, flat(torch.stack(list_of_unknown_length(UP, 3))))


def list_methods(x: Tensor, place: int):
    numbers = [3, 1, 4, 1, 5] * 2
    numbers.insert(-2, place)
    numbers.extend(x.shape)
    numbers.remove(4)
    del numbers[0]
    numbers.reverse()
    numbers[place] = 9
    facts = [numbers.count(1), numbers.index(5), min(numbers), max(numbers), int(place in numbers), numbers[-place]]
    whole: list[int] = x.long()[0].tolist()
    tensors = [x, x + 1, x * x]
    return numbers, facts, sorted(numbers), numbers[1:-1:3], numbers == [1], whole, tensors[place], any([place > 1])


def test_list_methods():
    check(list_methods, (UP, 1), (DOWN, 2))


def dict_methods(x: Tensor):
    entries = {"a": x, "b": x + 1}
    entries.update({"c": x * 3})
    if x.sum() > 0:
        entries["a"] = entries["c"] - 1
    entries.setdefault("d", -x)
    removed = entries.pop("b")
    copied = {key.upper() + "!": value * (len(key) + int(key.startswith("a"))) for key, value in entries.items()}
    return copied, removed, entries.get("z", x), "A!" in copied, len(entries), f"{1}-{'x'}" == "1-x"


def test_dicts_and_strings():
    check(dict_methods, UP, DOWN)


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Pair(NamedTuple):
    tensor: Tensor
    weight: float


class Accumulator:
    def __init__(self, first: Tensor):
        self.total, self.count = first, 1

    def add(self, x: Tensor):
        self.total = self.total + x
        self.count += 1


class Features(nn.Module):
    def __init__(self):
        super().__init__()
        self.colour, self.table, self.scales = Colour.BLUE, {"a": 1.5}, [torch.ones(3), torch.arange(3.0)]
        self.layers = nn.ModuleDict({"one": nn.Linear(3, 3), "two": nn.Sequential(nn.Linear(3, 3), nn.Tanh())})

    def forward(self, x: Tensor, extra: int | str = 2):
        sums = Accumulator(x)
        for name, layer in self.layers.items():
            if x.sum() > 0 or name == "one":
                sums.add(layer(x))
        with torch.no_grad():
            future = torch.jit._async.fork(torch.relu, sums.total * self.scales[1])
        print("not shown", x)
        factor = self.table["a"] + self.colour.value if self.colour == Colour.BLUE else 0.0
        if isinstance(extra, int):
            factor += extra
        return Pair(torch.jit._async.wait(future) * factor, sums.count / 2), x.clamp(max=float("inf")), (x * 2j).imag


def test_classes_enums_named_tuples_and_futures():
    check(Features(), UP, DOWN)


def checked(x: Tensor, limit: float):
    assert x.dim() == 2, "a matrix is needed"
    if x.max() > limit:
        raise ValueError(f"{x.size(0)} rows are too large")
    return [x, -x][int(limit)]


def test_exceptions_fail_only_the_runs_that_raise_them(mode):
    file = saved(checked)
    check(file, (DOWN, 1.0), modes=[mode])
    with pytest.raises(CommandError, match="the model raises ValueError: . rows are too large"):
        run(file, flat((UP, 1.0)), mode=mode)
    with pytest.raises(CommandError, match="index is out of range"):
        run(file, flat((UP, 5.0)), mode=mode)
    with pytest.raises(CommandError, match="the model takes" if mode.compiled else "a matrix is needed"):
        run(file, flat((UP[0], 1.0)), mode=mode)


class Known(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.repeats = nn.Conv1d(3, 3, 1), 3

    def forward(self, x: Tensor):
        total = 0
        for index in range(1000):
            total += index
        while x.dim() < 3:
            x = x.unsqueeze(0)
        for index in range(self.repeats):
            x = self.layer(x) if index != 1 and not self.training else x + total
        return x


def long_loop(x: Tensor):
    for _ in range(500):
        x = x.cos()
    return x


def test_what_is_known_is_folded_and_a_long_loop_stays_a_loop(tmp_path):
    check(Known().eval(), torch.rand(3, 4), modes=MODES[:1])
    check(long_loop, UP)
    (tmp_path / "known.pt").write_bytes(saved(Known().eval()))
    known = thimble_json("inspect", tmp_path / "known.pt", "--input", "x:[3,-1]")["compiled_operators"]
    assert known["Conv"] == 2 and not {"Case", "While", "Require"} & set(known)
    assert compiled_operators(long_loop, tmp_path / "long.pt")["While"] == 1


class GreedyDecoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.cell, self.out = nn.Embedding(12, 8), nn.GRUCell(8, 8), nn.Linear(8, 12)

    def forward(self, prompt: Tensor, end: int):
        state = self.embed(prompt).mean(0, keepdim=True)
        tokens, token = torch.jit.annotate(list[int], []), prompt[-1:]
        for _ in range(40):
            state = self.cell(self.embed(token), state)
            token = (self.out(state) + torch.sin(torch.arange(12) * len(tokens))).argmax(1)
            tokens.append(int(token.item()))
            if tokens[-1] == end:
                break
        return torch.tensor(tokens), state


def test_greedy_decoding():
    model, prompt = GreedyDecoder(), torch.tensor([3, 1, 4])
    tokens = model(prompt, -1)[0]
    check(model, (prompt, -1), (prompt, int(tokens[5])))
