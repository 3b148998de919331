"""ONNX's own backend node tests. All pass but those listed here."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from node_cases import all_cases, as_numpy, check_case, counted_cases, in_onnx_runtime, in_thimble, passes
from onnx.reference import ReferenceEvaluator
from support import coverage
from support.command import MODES, CommandError

REFUSED = {
    f"image_decoder_decode_{kind}"
    for kind in (
        "bmp_rgb",
        "jpeg2k_rgb",
        "jpeg_bgr",
        "jpeg_grayscale",
        "jpeg_rgb",
        "png_rgb",
        "pnm_rgb",
        "tiff_rgb",
        "webp_rgb",
    )
}
REFUSED.add("dequantizepacked_empty")
# They expect NumPy's own draws.
RANDOM = {f"bernoulli{kind}{form}" for kind in ("", "_double", "_seed") for form in ("", "_expanded")}
# They expect the rounding errors of NumPy's float32 transform, where the exact answer is 0.
NOISY = {"dft_inverse", "dft_inverse_opset19"}
# It counts what ceil mode hangs over the end, which ONNX Runtime and PyTorch do not.
OVERHANG = "averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"
EXCEPTIONS = REFUSED | RANDOM | NOISY | {OVERHANG}
# They expect more precision than their own nodes have, and get it only once the optimizer has found the LogSoftmax.
NEED_THE_OPTIMIZER = re.compile("logsoftmax_small_log_probability_float(32|64).*expanded")


def inputs_of(name):
    return [as_numpy(value) for value in all_cases()[name].data_sets[0][0]]


@pytest.mark.parametrize("name", [name for name in counted_cases() if name not in EXCEPTIONS])
def test_passes(name):
    case = all_cases()[name]
    check_case(case, in_thimble)
    if NEED_THE_OPTIMIZER.match(name):
        as_written = ReferenceEvaluator(case.model).run(None, {"x": inputs_of(name)[0]})
        case = replace(case, data_sets=[(inputs_of(name), as_written)])
    check_case(case, partial(in_thimble, mode=MODES[1]))


@pytest.mark.parametrize("name", sorted(REFUSED))
def test_is_refused(name):
    with pytest.raises(CommandError, match="not supported: (ImageDecoder|DequantizePacked with format gguf:q2_k)"):
        check_case(all_cases()[name], in_thimble)


@pytest.mark.parametrize("name", sorted(RANDOM))
def test_draws_zeros_and_ones(name):
    case = all_cases()[name]
    (got,), (want,) = in_thimble(case.model, inputs_of(name)), case.data_sets[0][1]
    assert (got.shape, got.dtype, set(got)) == (want.shape, want.dtype, {0, 1})


@pytest.mark.parametrize("name", sorted(NOISY))
def test_matches_a_float64_transform(name):
    inputs = inputs_of(name)
    exact = np.fft.ifft(inputs[0].astype(np.float64).view(np.complex128), axis=1)
    want = np.ascontiguousarray(exact).view(np.float64).astype(np.float32)
    check_case(replace(all_cases()[name], data_sets=[(inputs, [want])]), in_thimble)


def test_matches_onnx_runtime_on_the_overhang():
    case, inputs = all_cases()[OVERHANG], inputs_of(OVERHANG)
    check_case(replace(case, data_sets=[(inputs, in_onnx_runtime(case.model, inputs))]), in_thimble)


def test_the_tests_that_are_left_out_pass_or_are_refused():
    for name in all_cases().keys() - counted_cases().keys():
        try:
            check_case(all_cases()[name], in_thimble)
        except CommandError as error:
            assert "not supported" in str(error), name


def test_the_docs_give_the_count():
    assert not any(passes(all_cases()[name], in_thimble) for name in EXCEPTIONS)
    total = len(counted_cases())
    assert f"{total - len(EXCEPTIONS):,} of {total:,}" in (Path(__file__).parents[3] / "docs/onnx.md").read_text()


@pytest.mark.after_folder
def test_every_mapping_is_tested():
    assert coverage.untested("onnx") == []
