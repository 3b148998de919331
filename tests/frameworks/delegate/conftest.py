"""The delegate's tests build their models as the TFLite importer's do."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tflite"))
