"""Keeps the peers and their converters off the network."""

import os
import sys

OPT_OUTS = ("ORT_DISABLE_TELEMETRY", "OPENVINO_TELEMETRY_OPTOUT", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_OFFLINE")
# MNN's tools have no opt-out: importing them installs a logger with pip and calls its server. The converter itself is
# the extension module `_tools`, which needs none of them.
BARRED_MODULES = ("MNN.tools", "openvino_telemetry")


def switch_off() -> None:
    """Must come before a peer is imported."""
    os.environ.update(dict.fromkeys(OPT_OUTS, "1"))
    for name in BARRED_MODULES:
        sys.modules[name] = None  # type: ignore[assignment]  # makes its import fail
