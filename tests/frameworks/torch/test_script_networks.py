"""PyTorch's own layers and torchvision's models, scripted: their code is full of checks and branches."""

import pytest
import torch
import torchvision
from script_cases import check, freeze, script
from support.command import MODES, Mode
from torch import nn
from torch_models import seeded
from torchvision.models import detection

FAST_MODES = (MODES[0], Mode(compiled=True))


@pytest.mark.parametrize("layer", [nn.LSTM, nn.GRU])
def test_recurrent_layers(layer):
    model = layer(3, 4, 2, bidirectional=True).eval()
    check(model, torch.randn(5, 2, 3), method="forward__0")
    check(model, torch.randn(5, 3), method="forward__0", modes=MODES[:1])


@pytest.mark.parametrize("finish", [script, lambda model: freeze(script(model))], ids=["scripted", "frozen"])
def test_transformer(finish):
    model = finish(nn.Transformer(8, 2, 1, 1, 16, batch_first=True).eval())
    source, target = torch.randn(2, 5, 8), torch.randn(2, 3, 8)
    check(model, (source, target))
    masks = torch.zeros(5, 5), nn.Transformer.generate_square_subsequent_mask(3)
    check(model, (source, target, *masks), names=["src", "tgt", "src_mask", "tgt_mask"])


def test_a_segmenter():
    model = seeded(lambda: torchvision.models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None), 64)
    check(model, torch.randn(1, 3, 64, 80), modes=FAST_MODES, tolerance=1e-4)


def test_a_detector():
    backbone = nn.Sequential(nn.Conv2d(3, 8, 8, 8), nn.ReLU())
    backbone.out_channels = 8
    model = detection.FasterRCNN(
        backbone,
        min_size=64,
        max_size=96,
        rpn_anchor_generator=detection.rpn.AnchorGenerator(((16, 32),), ((0.5, 1.0),)),
        box_roi_pool=torchvision.ops.MultiScaleRoIAlign(["0"], 2, 2),
        box_head=detection.faster_rcnn.TwoMLPHead(32, 16),
        box_predictor=detection.faster_rcnn.FastRCNNPredictor(16, 3),
        rpn_post_nms_top_n_test=20,
    )
    check(model.eval(), ([torch.rand(3, 50, 70)],), modes=FAST_MODES, tolerance=1e-4)
