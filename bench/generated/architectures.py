"""Kinds of network that the suite lacks, saved as ONNX with their batch and sizes left open."""

from collections.abc import Callable
from pathlib import Path

import torch
import torchvision
from torch import Tensor, nn


def _block(inputs: int, outputs: int, taps: int, stride: int = 1, activation: type[nn.Module] = nn.SiLU) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, taps, stride, taps // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), activation())


class UNet(nn.Module):  # type: ignore[misc]
    """One level, around the levels below it."""

    def __init__(self, inputs: int = 3, width: int = 16, levels: int = 4) -> None:
        super().__init__()
        self.down, self.up = (
            nn.Sequential(_block(count, width, 3, 1, nn.ReLU), _block(width, width, 3, 1, nn.ReLU))
            for count in (inputs, 2 * width)
        )
        self.below = None
        if levels > 1:
            inner = UNet(width, 2 * width, levels - 1)
            self.below = nn.Sequential(nn.MaxPool2d(2), inner, nn.ConvTranspose2d(2 * width, width, 2, 2))

    def forward(self, x: Tensor) -> Tensor:
        x = self.down(x)
        return x if self.below is None else self.up(torch.cat([x, self.below(x)], 1))


class CrossStage(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.first, self.last = _block(inputs, outputs, 1), _block(3 * half, outputs, 1)
        self.bottleneck = nn.Sequential(_block(half, half, 3), _block(half, half, 3))

    def forward(self, x: Tensor) -> Tensor:
        kept, passed = self.first(x).chunk(2, 1)
        return self.last(torch.cat([kept, passed, passed + self.bottleneck(passed)], 1))


class Detector(nn.Module):  # type: ignore[misc]
    """In the style of YOLO: cross stages, a pyramid of pools, a top-down neck, and boxes from distributions."""

    def __init__(self) -> None:
        super().__init__()
        stages = [
            nn.Sequential(_block(width, 2 * width, 3, 2), CrossStage(2 * width, 2 * width))
            for width in (16, 32, 64, 128)
        ]
        self.stem = nn.Sequential(_block(3, 16, 3, 2), stages[0])
        self.stages = nn.ModuleList(stages[1:])
        self.pool, self.mix = nn.MaxPool2d(5, 1, 2), _block(3 * 256, 256, 1)
        self.neck = nn.ModuleList(CrossStage(3 * width, width) for width in (128, 64))
        self.heads = nn.ModuleList(
            nn.Sequential(_block(width, 64, 3), nn.Conv2d(64, 144, 1)) for width in (256, 128, 64)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        *finer, x = [x := stage(x) for stage in self.stages]
        pooled = self.pool(x)
        maps = [self.mix(torch.cat([x, pooled, self.pool(pooled)], 1))]
        for stage, lateral in zip(self.neck, reversed(finer), strict=True):
            maps.append(stage(torch.cat([nn.functional.interpolate(maps[-1], scale_factor=2.0), lateral], 1)))
        found = torch.cat([head(each).flatten(2) for head, each in zip(self.heads, maps, strict=True)], 2)
        bins, scores = found.split([64, 80], 1)
        sides = (bins.unflatten(1, (4, 16)).softmax(2) * torch.arange(16.0)[:, None]).sum(2)
        return torch.cat([sides, scores.sigmoid()], 1)


class VisionTransformer(nn.Module):  # type: ignore[misc]
    """Six layers of ViT-Tiny's width, with the attention spelled out."""

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, width, 16, 16)
        self.layers = nn.ModuleList(
            nn.ModuleList(
                [
                    nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width)),
                    nn.Linear(width, width),
                    nn.Sequential(
                        nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
                    ),
                ]
            )
            for _ in range(6)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.patches(x).flatten(2).transpose(1, 2)
        for project, mix, feed_forward in self.layers:
            query, key, value = project(x).unflatten(2, (3, 3, 64)).permute(2, 0, 3, 1, 4).unbind(0)
            x = x + mix(((query @ key.transpose(2, 3) / 8).softmax(-1) @ value).transpose(1, 2).flatten(2))
            x = x + feed_forward(x)
        return x.mean(1)


def _separator() -> nn.Module:
    """In the style of Conv-TasNet: a learned filter bank, dilated depthwise layers, and the way back."""
    layers: list[nn.Module] = [nn.Conv1d(1, 64, 16, 8), nn.ReLU()]
    for level in range(6):
        depthwise = nn.Conv1d(256, 256, 3, padding=2**level, dilation=2**level, groups=256)
        layers += [
            nn.Conv1d(64, 256, 1),
            nn.PReLU(),
            nn.GroupNorm(1, 256),
            depthwise,
            nn.PReLU(),
            nn.Conv1d(256, 64, 1),
        ]
    return nn.Sequential(*layers, nn.ConvTranspose1d(64, 1, 16, 8))


BUILDERS: dict[str, Callable[[], nn.Module]] = {
    "U-Net": UNet,
    "YOLO-style": Detector,
    "ShuffleNet": torchvision.models.shufflenet_v2_x1_0,
    "ConvNeXt": torchvision.models.convnext_tiny,
    "ViT": VisionTransformer,
    "1-D audio": _separator,
}


def generate(name: str, shape: tuple[int, ...], path: Path) -> None:
    torch.manual_seed(0)
    open_axes = {axis: f"size_{axis}" for axis in range(len(shape)) if axis != 1}
    example = (torch.zeros(shape),)
    torch.onnx.export(
        BUILDERS[name]().eval(), example, path, input_names=["x"], dynamic_axes={"x": open_axes}, dynamo=False
    )
