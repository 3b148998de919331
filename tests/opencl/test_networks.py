"""Whole networks against PyTorch, on opencl alone: a node that it refused would be an error."""

import numpy as np
import pytest
import torch
import torchvision
import transformers
from command import Run


class Encoder(torch.nn.Module):
    """MiniLM's, with two of its six layers and fewer words."""

    def __init__(self):
        super().__init__()
        sizes = {"hidden_size": 384, "num_attention_heads": 12, "intermediate_size": 1536}
        self.bert = transformers.BertModel(transformers.BertConfig(vocab_size=500, num_hidden_layers=2, **sizes))

    def forward(self, ids, mask):
        return self.bert(input_ids=ids, attention_mask=mask).last_hidden_state


class Classifier(torch.nn.Module):
    def __init__(self, name):
        super().__init__()
        self.network = torchvision.models.get_model(name)
        # Without a batch's statistics, an untrained network's activations die away.
        for layer in self.modules():
            layer.momentum = 1
        self.network(torch.randn(4, 3, 64, 64))

    def forward(self, x):
        return self.network(x)


def make(name):
    if name != "minilm":
        return Classifier(name), {"x": torch.randn(1, 3, 64, 64)}
    return Encoder(), {"ids": torch.randint(500, (1, 24)), "mask": (torch.arange(24) < 19).long()[None]}


@pytest.mark.parametrize("name", ["mobilenet_v2", "resnet18", "minilm"])
@torch.no_grad()
def test_it_runs_wholly_on_opencl(name, tmp_path):
    torch.manual_seed(0)
    network, inputs = make(name)
    wanted = network.eval()(**inputs).numpy()
    torch.export.save(torch.export.export(network, tuple(inputs.values())), tmp_path / "model.pt2")
    done = Run(tmp_path / "model.pt2", {name: tensor.numpy() for name, tensor in inputs.items()})
    np.testing.assert_allclose(done.output, wanted, rtol=0, atol=1e-4 * np.abs(wanted).max())
    assert done.count("packed") == 0
    # Buffers are used again: MobileNet's tensors add up to twice this.
    assert done.count("tensors") < 1 << 20
