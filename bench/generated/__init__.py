"""Well-known architectures with seeded weights. Each module's generate(folder) makes the folder's model."""

import numpy as np

from bench.cases import Array

SIZE = 224
FLOAT_LIMITS = {"max_error": 1e-4}
# Ranges for a batch norm's scale and offset. Around zero, a deep untrained network would amplify rounding errors.
GAMMA, BETA = (0.5, 1.0), (0.5, 1.0)


def pictures(count: int = 8) -> Array:
    """Channels last, from 0 to 255: noisy blocks, with a tint and contrast of their own that outlast global pooling."""
    random = np.random.default_rng(0)
    blocks = random.uniform(-1, 1, (count, SIZE // 16, SIZE // 16, 3)).repeat(16, axis=1).repeat(16, axis=2)
    tint, contrast = random.uniform(64, 192, (count, 1, 1, 3)), random.uniform(16, 96, (count, 1, 1, 1))
    pixels: Array = np.clip(tint + contrast * blocks + random.normal(0, 8, blocks.shape), 0, 255)
    return pixels.astype(np.float32)
