"""The range of pixels that a file's metadata records."""

import struct

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from support.command import CommandError, thimble
from tflite_nets import FLOAT, UINT8, Net

COLOUR = np.array([255, 51, 0])


def metadata(*inputs):
    """Each input is its mean and deviation, or None."""
    builder = flatbuffers.Builder()

    def table(slot, offset):
        builder.StartObject(slot + 1)
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        return builder.EndObject()

    def tables(offsets):
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def normalization(lists):
        mean, deviation = (builder.CreateNumpyVector(np.float32(values)) for values in lists)
        builder.StartObject(2)
        builder.PrependUOffsetTRelativeSlot(0, mean, 0)
        builder.PrependUOffsetTRelativeSlot(1, deviation, 0)
        options = builder.EndObject()
        builder.StartObject(2)
        builder.PrependUint8Slot(0, 1, 0)
        builder.PrependUOffsetTRelativeSlot(1, options, 0)
        return builder.EndObject()

    described = [table(4, tables([normalization(lists)] if lists else [])) for lists in inputs]
    builder.Finish(table(3, tables([table(2, tables(described))])), b"M001")
    return bytes(builder.Output())


def fed(folder, stored, *flags, encoding=FLOAT):
    """The first pixel that the second of a model's two inputs gets from a picture of one colour."""
    net = Net()
    net.parameter(encoding, 1, 2, 2, 3)
    net.op("RESHAPE", [net.parameter(encoding, 1, 2, 2, 3), np.int32([4, 3])])
    net.model.metadata = [schema.MetadataT("TFLITE_METADATA", len(net.model.buffers))]
    net.model.buffers.append(schema.BufferT(data=np.frombuffer(stored, np.uint8)))
    (folder / "model").write_bytes(net.file())
    header = struct.pack("<2s6I2H24x", b"BM", 58, 0, 54, 40, 1, 1, 1, 24)
    (folder / "picture").write_bytes(header + bytes([*COLOUR[::-1], 0]))
    thimble("run", folder / "model", "--input", f"input#1={folder / 'picture'}", "--save", folder, *flags)
    return np.load(folder / "output_0.npy")[0]


@pytest.mark.parametrize(("mean", "deviation"), [([0], [255]), ([120, 110, 100], [50, 60, 70])])
def test_the_recorded_range_is_used(tmp_path, mean, deviation):
    stored = metadata(([9], [9]), (mean, deviation))
    assert fed(tmp_path, stored) == pytest.approx((COLOUR - mean) / deviation, abs=1e-5)


def test_flags_and_8_bit_types_come_first(tmp_path):
    stored = metadata(None, ([9], [9]))
    assert fed(tmp_path, stored, "--pixels", "0,5") == pytest.approx([5, 1, 0], abs=1e-5)
    assert fed(tmp_path, stored, "--mean", "1") == pytest.approx([0, -0.8, -1], abs=1e-5)
    assert fed(tmp_path, stored, encoding=UINT8).tolist() == COLOUR.tolist()


def test_convention_holds_where_nothing_is_recorded(tmp_path):
    for stored in (metadata(([9], [9]), None), metadata(), b"of another kind"):
        assert fed(tmp_path, stored) == pytest.approx([1, -0.6, -1], abs=1e-5)


def test_unusable_metadata_asks_for_the_range(tmp_path):
    unusable = [metadata(None, lists) for lists in (([0], [0]), ([1, 2], [1]), ([np.nan], [1]))]
    for stored in [*unusable, unusable[0][:20]]:
        with pytest.raises(CommandError, match=r"metadata.*--pixels"):
            fed(tmp_path, stored)
        assert fed(tmp_path, stored, "--pixels", "0,255") == pytest.approx(COLOUR, abs=1e-3)
