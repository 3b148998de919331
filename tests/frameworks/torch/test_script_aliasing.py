"""In-place operators and views across branches and loops, and attributes that last from call to call."""

import pytest
import torch
from script_cases import check, check_in_turn, flat, freeze, saved, script, trace
from support.command import CommandError, run
from support.compare import assert_matches
from support.library import Session
from torch import Tensor, nn

UP = torch.tensor([[0.5, 1.0, 2.0], [0.25, 3.0, -1.0]])
DOWN = -UP


def views(x: Tensor):
    base = x.clone()
    row, flipped, copy = base[1], base.t(), base.t().reshape(-1)
    row += 1
    flipped[0].mul_(2)
    base[base > 2] = 0.0
    held = [base]
    held[0][:, 1:].neg_()
    return base, row, flipped, copy


def writes_in_branches(x: Tensor):
    base = x.clone()
    row = base[0]
    if x.sum() > 0:
        row.add_(10)
        if x[0, 0] > 0.4:
            base[:, 2] = 7.0
    else:
        base.t()[1].zero_()
    return base, row


def writes_in_loops(x: Tensor):
    base = torch.zeros_like(x)
    column = base[:, 0]
    total = x.clone()
    for index in range(int(x.abs().max()) - 1):
        base[index] = x[index] + column.sum()
        total += base
        if total.sum() > 100:
            break
    return base, column, total


def picks_an_alias(x: Tensor):
    first, second = x.clone(), x * 2
    picked = first[0] if x.sum() > 0 else second[1]
    picked.add_(100)
    first.mul_(3)
    return first, second, picked


def alias_or_copy(x: Tensor):
    base = x.clone()
    other = base if x.sum() > 0 else base + 1
    other.relu_()
    return base, other


def first_iteration_writes_through(x: Tensor):
    base = x.clone()
    carried = base
    for _ in range(int(x.sum().clamp(min=0))):
        carried.add_(1)
        carried = carried * 2
    carried.sub_(5)
    return base, carried


def lists_are_shared(x: Tensor):
    items = [x]
    same = items
    if x.sum() > 0:
        same.append(x + 1)
    return torch.stack(items)


@pytest.mark.parametrize(
    "function",
    [
        views,
        writes_in_branches,
        writes_in_loops,
        picks_an_alias,
        alias_or_copy,
        first_iteration_writes_through,
        lists_are_shared,
    ],
)
def test_aliasing(function):
    check(function, UP, DOWN)


def test_traced_aliasing():
    check(trace(views, UP), UP, DOWN)


def changes_a_listed_tensor(x: Tensor, count: int):
    items, state = torch.jit.annotate(list[Tensor], []), x.clone()
    for _ in range(count):
        state.add_(1)
        items.append(state)
    return torch.stack(items)


def swaps_and_writes(x: Tensor, count: int):
    one, other = x.clone(), x * 2
    kept = one
    for _ in range(count):
        one, other = other, one
        one.add_(1)
    return kept


def two_names_for_one_result(x: Tensor, count: int):
    if count > 0:
        one = x + 1
        other = one[0]
    else:
        one, other = x * 2, x[0] * 2
    one.add_(1)
    return other


def either_list(x: Tensor, count: int):
    one, other = [x], [x + 1]
    picked = one if count > 0 else other
    picked.append(x)
    return torch.stack(one)


@pytest.mark.parametrize("function", [changes_a_listed_tensor, swaps_and_writes, two_names_for_one_result, either_list])
def test_aliasing_that_cannot_be_followed_is_refused(function):
    with pytest.raises(CommandError, match="may or may not be another"):
        run(saved(function), flat((UP, 3)))


class Remembers(nn.Module):
    last: Tensor | None
    history: list[Tensor]

    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(2, 3))
        self.register_buffer("window", torch.zeros(0))
        self.calls, self.scale, self.last, self.history, self.weight = 0, 1.0, None, [], nn.Parameter(torch.rand(3))

    def forward(self, x: Tensor):
        self.calls += 1
        if self.calls % 3 == 0:
            self.total = torch.ones_like(x)
            self.scale *= 0.5
        self.total[0] += x[1] * self.weight.detach()
        self.window = torch.cat([self.window, x])[-5:]
        last = self.last
        change = x if last is None else x - last
        self.last = x * self.scale
        self.history.append(change + 0)
        if len(self.history) > 2:
            self.history.pop(0)
        return self.total + 0, self.window, change, torch.stack(self.history), self.calls


def test_state(tmp_path):
    check_in_turn(Remembers(), tmp_path / "model.pt", UP, DOWN, UP * 2, UP, DOWN * 3, inputs=["x:[-1,-1]"])


class Streaming(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 4)
        self.register_buffer("hidden", torch.zeros(1, 2, 4))
        self.register_buffer("cell", torch.zeros(1, 2, 4))

    def forward(self, x: Tensor):
        y, (hidden, cell) = self.lstm(x.unsqueeze(0), (self.hidden, self.cell))
        self.hidden[:] = hidden.detach()
        self.cell.copy_(cell.detach())
        return y


@pytest.mark.parametrize(
    "save", [script, lambda model: trace(model, UP, check_trace=False), lambda m: freeze(script(m))]
)
def test_buffers_that_are_written_in_place(save, tmp_path):
    check_in_turn(save(Streaming().eval()), tmp_path / "model.pt", UP, DOWN, UP)


class Counts(nn.Module):
    def __init__(self):
        super().__init__()
        self.calls = 0

    def forward(self, x: Tensor):
        self.calls += 1
        assert bool(x.sum() > 0), "not positive"
        return self.calls


def test_a_run_that_raises_leaves_the_state_alone(tmp_path):
    (tmp_path / "model.pt").write_bytes(saved(Counts()))
    with Session(tmp_path / "model.pt") as session:
        assert_matches(session(UP.numpy()), flat(1))
        with pytest.raises(CommandError, match="not positive"):
            session(DOWN.numpy())
        assert_matches(session(UP.numpy()), flat(2))


def writes_through_a_reshape(x: Tensor):
    base = x.clone()
    base.t().reshape(-1, 2, base.size(0)).add_(1)
    return base


def test_a_write_through_a_reshape_of_open_dimensions_is_never_lost(tmp_path):
    x = torch.arange(12.0).reshape(3, 4)
    path = tmp_path / "model.pt"
    path.write_bytes(saved(script(writes_through_a_reshape)))
    with Session(path, ["x:float32[3,4]"]) as session:
        assert_matches(session(x.numpy()), [x.numpy() + 1])
    with pytest.raises(Exception, match="whether a reshape shares memory"):
        Session(path, ["x:float32[-1,-1]"]).__enter__()
