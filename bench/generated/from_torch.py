"""Float models from PyTorch, each saved as .pt2, and for the peers as TorchScript and ONNX."""

from pathlib import Path

import torch
import torchvision
from torch import nn
from torch.jit._trace import trace

from bench.cases import Case
from bench.generated import BETA, FLOAT_LIMITS, GAMMA, pictures

WORDS, LAYERS, WIDTH, HEADS = 30522, 6, 384, 12


class EncoderLayer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.feed_forward = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = (self.query, self.key, self.value)
        heads = [part(x).view(1, -1, HEADS, WIDTH // HEADS).transpose(1, 2) for part in parts]
        attended = nn.functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(1, -1, WIDTH)
        x = self.first_norm(x + self.mix(attended))
        return self.second_norm(x + self.feed_forward(x))


class MiniLm(nn.Module):  # type: ignore[misc]
    """The shape of MiniLM-L6, for one sentence with no padding."""

    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.words = nn.Embedding(WORDS, WIDTH)
        self.positions = nn.Parameter(torch.randn(1, tokens, WIDTH))
        self.layers = nn.Sequential(nn.LayerNorm(WIDTH), *(EncoderLayer() for _ in range(LAYERS)))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layers(self.words(x) + self.positions)


def _classifier(architecture: str) -> tuple[nn.Module, torch.Tensor]:
    model = torchvision.models.get_model(architecture).eval()
    batch = torch.from_numpy(pictures() / 128 - 1).permute(0, 3, 1, 2).contiguous()
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.weight.uniform_(*GAMMA)
            layer.bias.uniform_(*BETA)
            layer.train().momentum = 1  # takes the batch's statistics
    model(batch)
    return model, batch[:1].clone()


def generate(folder: Path) -> Case:
    torch.manual_seed(0)
    architecture, variant = folder.name.rsplit("_", 1)
    with torch.no_grad():
        if architecture == "minilm":
            model, x = MiniLm(int(variant)), torch.randint(WORDS, (1, int(variant)), dtype=torch.int32)
        else:
            model, x = _classifier(architecture)
        answer = model.eval()(x)
        program = torch.export.export(model, (x,))
        torch.export.save(program, folder / "model.pt2")
        trace(model, x, check_trace=False).save(folder / "model.pt")
        torch.onnx.export(program, f=folder / "model.onnx", output_names=["output_0"], external_data=False)
    return Case(folder.name, folder / "model.pt2", {"x": x.numpy()}, {"output_0": answer.numpy()}, FLOAT_LIMITS)
