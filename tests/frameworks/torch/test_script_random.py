"""Seeded random programs that mix aliasing, branches, loops and state. Each is answered rightly or refused."""

import random
import re

import torch
from script_cases import answer, flat, load, quietly, saved, script
from support.command import CommandError
from support.compare import mismatch
from support.library import Session
from torch import nn

PROGRAMS = 120
TENSORS = ["a", "b", "c", "self.kept", "self.buffer"]
VALUES = ["{0}", "{0}", "{0} * 0.5 + {1}", "{0} - {1}", "{0}.clone()", "{0}.t()", "items[-1]", "x + n"]
STATEMENTS = [
    "{target} = {value}",
    "{target} = {value}",
    "{target} = {value}",
    "{0}.add_(1)",
    "{0}.mul_(-0.5)",
    "{0}[0].add_({1}.sum())",
    "{0}[:, 1] = {1}[1] * 1",
    "items.append({value})",
    "items[0] = {value}",
    "items = [{0}, {1}]",
    "items[-1].add_(2)",
    "self.count += n",
    "maybe = {value} if n < 3 else None",
    "maybe = maybe if n > 0 else None",
    "{target} = {0} if maybe is None else maybe",
]
HEADS = [
    "if bool({0}.sum() > 0):",
    "if (n + self.count) % 2 == 0:",
    "for _ in range(n):",
    "for _ in range(2):",
]


class Holder(nn.Module):
    def __init__(self):
        super().__init__()
        self.kept, self.count = torch.ones(2, 2), 0
        self.register_buffer("buffer", -torch.eye(2))


def block(draw, depth):
    lines = []
    for _ in range(draw.randint(1, 3) + 2 * (depth == 0)):
        operands = draw.choices(TENSORS, k=2)
        if depth < 2 and draw.random() < 0.35:
            head = draw.choice(HEADS)
            lines += [head.format(*operands), *block(draw, depth + 1)]
            if head.startswith("for") and draw.random() < 0.3:
                lines += [f"  if bool({operands[1]}.sum() > 1):", "    break"]
            if head.startswith("if") and draw.random() < 0.5:
                lines += ["else:", *block(draw, depth + 1)]
        else:
            value = draw.choice(VALUES).format(*operands)
            lines.append(draw.choice(STATEMENTS).format(*operands, target=draw.choice(TENSORS[:4]), value=value))
    return [f"  {line}" for line in lines]


def program(seed):
    draw = random.Random(seed)
    start = ["a, b, c, items = x * 2, x + 1, -x, [x * 3]", "maybe: Optional[Tensor] = None"]
    results = ", ".join(f"{name} + 0" for name in draw.sample([*TENSORS, "torch.stack(items)"], 3))
    lines = [*(f"  {line}" for line in start), *block(draw, 0), f"  return {results}"]
    return "def forward(self, x: Tensor, n: int):\n" + "\n".join(lines) + "\n"


def outcome(source, path):
    module = script(type("Holder", (Holder,), {})())
    quietly(module.define)(source)
    path.write_bytes(saved(module))
    try:
        session = Session(path, ["x:float32[-1,-1]", "n"])
    except CommandError as error:
        return "refused" if re.search("may or may not be another|one of two lengths", str(error)) else str(error)
    module = load(path)
    with session, torch.jit.optimized_execution(False):
        for n in (1, 0, 3, 2):
            arguments = (torch.tensor([[1.0, -2.0], [0.5, 4.0]]) * (-1) ** n, n)
            pairs = zip(session(*flat(arguments)), answer(module, arguments), strict=True)
            if fault := next(filter(None, (mismatch(got, want) for got, want in pairs)), None):
                return f"n = {n}: {fault}"
    return "right"


def test_random_programs(tmp_path):
    outcomes = {source: outcome(source, tmp_path / "model.pt") for source in map(program, range(PROGRAMS))}
    faults = [f"{source}{result}" for source, result in outcomes.items() if result not in ("right", "refused")]
    assert not faults, "\n\n".join(sorted(faults, key=len)[:5])
    assert list(outcomes.values()).count("right") > PROGRAMS * 0.6
