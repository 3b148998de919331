"""Writes the small TorchScript models of the DJL tests, with seeded weights. Needs PyTorch 2.10."""

import io
import zipfile
from pathlib import Path

import torch
from torch import nn

FOLDER = Path(__file__).parent / "src/test/resources"


class Stylist(nn.Module):
    """From pixels of 0 to 255 to ones within -1 and 1, as DJL's StyleTransferTranslator expects."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.ReflectionPad2d(1),
            nn.Conv2d(3, 4, 3, stride=2),
            nn.InstanceNorm2d(4, affine=True),
            nn.ReLU(),
            nn.ConvTranspose2d(4, 3, 3, stride=2, padding=1, output_padding=1),
            nn.Tanh(),
        )

    def forward(self, picture):
        return 0.9 * self.layers(picture / 255)


class Difference(nn.Module):
    def forward(self, a, b):
        return a - b


class Entries(nn.Module):
    def forward(self, given: dict[str, torch.Tensor]):
        return {"sum": given["a"] + given["b"], "difference": given["a"] - given["b"]}


def save(name, module):
    """Without the records that name this file's path."""
    whole = io.BytesIO()
    torch.jit.save(module, whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(FOLDER / f"{name}.pt", "w") as kept:
        for entry in source.infolist():
            if not entry.filename.endswith(".debug_pkl"):
                kept.writestr(zipfile.ZipInfo(entry.filename), source.read(entry), zipfile.ZIP_DEFLATED)


torch.manual_seed(0)
classifier = nn.Sequential(
    nn.Conv2d(3, 4, 3, stride=2), nn.BatchNorm2d(4), nn.ReLU(), nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(16, 5)
)
classifier[-1].weight.data *= 8
save("classifier", torch.jit.trace(classifier.eval(), torch.zeros(1, 3, 16, 16)))
save("stylist", torch.jit.script(Stylist().eval()))
save("difference", torch.jit.script(Difference()))
save("entries", torch.jit.trace(Entries(), ({"a": torch.zeros(1), "b": torch.zeros(1)},), strict=False))
