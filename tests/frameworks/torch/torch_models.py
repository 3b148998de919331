"""Whole networks, and their files as TorchScript, .pt2 and ONNX."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import torch
import torchvision
from torch import nn
from torch.jit._trace import trace

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class Network:
    make: Callable[[], nn.Module]
    inputs: Callable[[], list[dict]]  # the keywords of each call; the first is the one exported
    open_axis: int | None = None


def pictures(size, count=1):
    return torch.randn(count, 3, size, size, generator=torch.Generator().manual_seed(count))


def picture_calls(size, name="x"):
    return lambda: [{name: pictures(size)}]


def seeded(make, size):
    """With no parameter left at a constant, and batch norms that keep the activations from vanishing."""
    torch.manual_seed(0)
    model = make().eval()
    norms = [module for module in model.modules() if isinstance(module, nn.BatchNorm2d)]
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.min() == parameter.max():
                parameter += 0.1 * torch.randn_like(parameter)
        for norm in norms:
            norm.momentum = None
            norm.reset_running_stats()
            norm.train()
        if norms:
            model(pictures(size, count=8 if size < 100 else 2))
    return model.eval()


class Picked(nn.Module):
    """One entry of a picture model's dict of results."""

    def __init__(self, model, key):
        super().__init__()
        self.model, self.key = model, key

    def forward(self, x):
        return self.model(x)[self.key]


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class Generator(nn.Sequential):
    """In the style of CycleGAN."""

    def __init__(self, width=32, blocks=4):
        def normed(layer):
            return [layer, nn.InstanceNorm2d(layer.out_channels), nn.ReLU(inplace=True)]

        def reflected(inputs, outputs, size):
            return [nn.ReflectionPad2d(size // 2), *normed(nn.Conv2d(inputs, outputs, size))]

        deep = 4 * width
        super().__init__(
            *reflected(3, width, 7),
            *normed(nn.Conv2d(width, 2 * width, 3, 2, 1)),
            *normed(nn.Conv2d(2 * width, deep, 3, 2, 1)),
            *[Residual(*reflected(deep, deep, 3), *reflected(deep, deep, 3)[:-1]) for _ in range(blocks)],
            *normed(nn.ConvTranspose2d(deep, 2 * width, 3, 2, 1, output_padding=1)),
            *normed(nn.ConvTranspose2d(2 * width, width, 3, 2, 1, output_padding=1)),
            *reflected(width, 3, 7)[:2],
            nn.Tanh(),
        )

    def forward(self, x):
        return super().forward(x)


class Sentences(nn.Module):
    def __init__(self):
        super().__init__()
        self.model = pretrained("sentence-transformers/all-MiniLM-L6-v2")

    def forward(self, input_ids, attention_mask):
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def sentence_calls():
    generator = torch.Generator().manual_seed(0)
    return [
        {
            "input_ids": torch.randint(1000, 20000, (1, length), generator=generator),
            "attention_mask": (torch.arange(length) < length - padding).long()[None],
        }
        for length, padding in [(128, 9), (5, 0), (37, 3), (256, 0)]
    ]


def pretrained(name):
    from transformers import AutoModel  # slow to load

    return AutoModel.from_pretrained(name)


def timm_resnet():
    import timm  # slow to load

    return timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True)


def deeplab():
    return Picked(torchvision.models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None), "out")


def picture_network(make, size):
    return Network(partial(seeded, make, size), picture_calls(size))


def family(name, size, **options):
    return name, picture_network(partial(torchvision.models.get_model, name, **options), size)


NETWORKS = dict(
    [
        family("alexnet", 64),
        family("convnext_tiny", 224),
        family("densenet121", 64),
        family("efficientnet_b0", 64),
        family("efficientnet_v2_s", 64),
        family("googlenet", 64, aux_logits=False, init_weights=False),
        family("inception_v3", 107, aux_logits=False, init_weights=False),
        family("maxvit_t", 224),
        family("mnasnet0_5", 64),
        family("mobilenet_v2", 224),
        family("mobilenet_v3_small", 64),
        family("regnet_y_400mf", 64),
        family("resnet18", 224),
        family("resnext50_32x4d", 64),
        family("shufflenet_v2_x0_5", 64),
        family("squeezenet1_1", 64),
        family("swin_t", 64),
        family("swin_v2_t", 64),
        family("vgg11_bn", 32),
        family("vit_b_32", 224),
        family("wide_resnet50_2", 64),
    ],
    deeplab_v3=picture_network(deeplab, 96),
    generator=picture_network(Generator, 128),
    timm_resnet18=Network(timm_resnet, picture_calls(224)),
    minilm=Network(Sentences, sentence_calls, open_axis=1),
    dinov2=Network(lambda: Picked(pretrained("facebook/dinov2-small"), "last_hidden_state"), picture_calls(224)),
    whisper_encoder=Network(
        lambda: Picked(pretrained("openai/whisper-tiny").encoder, "last_hidden_state"),
        lambda: [{"x": torch.randn(1, 80, 3000, generator=torch.Generator().manual_seed(0))}],
    ),
)


@cache
def _example(name):
    return NETWORKS[name].inputs()[0]


class Files:
    """A network's files in a folder. Each is made when first asked for, unless it is there already."""

    def __init__(self, name, root):
        self.name, self.folder = name, root / name
        self.folder.mkdir(parents=True, exist_ok=True)
        self._model = self._program = None

    def model(self):
        if self._model is None:
            self._model = NETWORKS[self.name].make().eval()
        return self._model

    def program(self):
        if self._program is None:
            example, axis = _example(self.name), NETWORKS[self.name].open_axis
            shapes = None if axis is None else {key: {axis: torch.export.Dim.AUTO} for key in example}
            self._program = torch.export.export(self.model(), tuple(example.values()), dynamic_shapes=shapes)
        return self._program

    def path(self, suffix):
        path = self.folder / f"model.{suffix}"
        if not path.exists():
            with torch.no_grad():
                if suffix == "pt":
                    trace(self.model(), tuple(_example(self.name).values()), check_trace=False).save(path)
                elif suffix == "pt2":
                    torch.export.save(self.program(), path)
                else:
                    torch.onnx.export(self.program(), f=path, external_data=False, verbose=False)
        return path

    def calls(self):
        """The inputs of each call, and PyTorch's output."""
        for index, inputs in enumerate(NETWORKS[self.name].inputs()):
            given, wanted = (self.folder / f"{kind}{index or ''}.npz" for kind in ("inputs", "outputs"))
            if not wanted.exists():
                np.savez(given, **{key: value.numpy() for key, value in inputs.items()})
                with torch.no_grad():
                    np.savez(wanted, output_0=self.model()(*inputs.values()).numpy())
            yield dict(np.load(given)), np.load(wanted)["output_0"]
