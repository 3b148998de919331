"""ATen's elementwise operators and its type promotion."""

import torch.ao.quantization.fx._decomposed


def test_functions(check):
    check("""
        x.abs(), i.abs(), x.absolute(), x.neg(), k.neg(), x.negative(), x.positive(), x.square(), i.square()
        u.acos(), u.arccos(), u.asin(), u.arcsin(), x.atan(), x.arctan(), u.atanh(), u.arctanh()
        (p + 1).acosh(), (p + 1).arccosh(), x.asinh(), x.arcsinh(), x.cos(), x.cosh(), x.sin(), x.sinh(), u.tan()
        x.exp(), x.exp2(), x.expm1(), p.log(), p.log10(), p.log1p(), p.log2(), (2.0 ** j).log2().floor()
        p.sqrt(), p.rsqrt(), p.reciprocal(), j.reciprocal(), i.sin(), b.exp(), d.exp(), h.exp()
        x.erf(), x.erfc(), u.erfinv(), p.lgamma(), p.digamma(), x.sinc(), i.sinc(), x.deg2rad(), x.rad2deg()
        aten.special_erf(x), aten.special_erfc(x), aten.special_erfinv(u), aten.special_gammaln(p)
        aten.special_expm1(x), aten.special_log1p(p), aten.special_logit(u), u.logit(), u.logit(0.3)
        odd.ceil(), odd.floor(), odd.round(), odd.trunc(), x.fix(), x.frac(), i.floor(), i.round()
        x.round(decimals=1), (x * 100).round(decimals=-1), odd.sign(), i.sign(), x.sgn(), odd[:, :3].signbit()
        odd.isnan(), odd.isinf(), odd.isfinite(), odd.isposinf(), odd.isneginf(), i.isnan(), i.isfinite()
        odd.nan_to_num(), odd.nan_to_num(1.0, 2.0, -3.0), i.nan_to_num(), ~i, ~b, ~k, x.logical_not(), e.exp()
    """)


def test_arithmetic(check):
    check("""
        x + y, x + 2, x.add(m, alpha=2), i.add(j, alpha=3), b + c, b * c, x - v, x.sub(1.5, alpha=2), x.subtract(y)
        2 - x, torch.rsub(i, j, alpha=2), x * s, x.multiply(y), k * k, k + 7, i * 2**40, e + v
        x / p, i / j, i / 2, 2 / p, x.divide(p), i.true_divide(j), x / 0
        i.div(j, rounding_mode="floor"), i.div(j, rounding_mode="trunc"), i // j, x // 0.3, (x * 0 + 1) // 0.1
        x.div(p, rounding_mode="floor"), x.div(p, rounding_mode="trunc")
        i % j, x % -0.7, x.remainder(p), i.fmod(j), x.fmod(0.7), torch.remainder(5, j)
        x**2, x**3, p**0.5, p**-0.5, p**-1, p**y, 2**x, i**2, i.abs() ** 0.5, j ** j.abs(), x**0
        x.maximum(m), x.minimum(i), odd.maximum(v), x.max(y), x.min(y), odd.fmax(v), v.fmin(odd)
        x.atan2(y), i.arctan2(j), x.hypot(y), x.logaddexp(y), odd.logaddexp(odd), x.copysign(y), i.xlogy(p)
        x.addcmul(y, m, value=0.5), x.addcdiv(y, p), x.lerp(y, 0.3), x.lerp(y, u)
        i & j, i | 5, i ^ j, b & c, b | c, b ^ c, k << 1, i >> 2, i.bitwise_and(j), i.bitwise_or(j), i.bitwise_xor(3)
        i.bitwise_left_shift(j.abs()), k.bitwise_right_shift(3), x.logical_and(i), b.logical_or(c), i.logical_xor(b)
    """)


def test_comparisons(check):
    check("""
        i == j, i != j, i < j, i <= 0, x > y, x >= 0.5, i > 0.5, b == c, odd == odd, odd < 1, k > 100
        i.not_equal(j), i.less(j), i.less_equal(j), i.greater(j), i.greater_equal(j)
        x.isclose(y, atol=1.0), x.isclose(y, rtol=0.5), odd.isclose(odd), odd.isclose(odd, equal_nan=True)
        torch.where(b, x, m), torch.where(c, i, 0.5), torch.where(c, 1, 0), torch.where(b, 1.0, d)
        x.masked_fill(c, -inf), i.masked_fill(b, 7), x.masked_fill(b, s), b.masked_fill(c, 1)
    """)


def test_type_promotion(check):
    check("""
        i + x, i + 0.5, j + i, j + 1, k + j, k + k.char(), b + 1, b + 0.5, b * k, h + x, h * 2.5, h + i, x + d
        i + torch.tensor(0.25, dtype=torch.float64), j.sum(dtype=torch.int32) + 1, s * 2.5
        j + i.sum(), j + s, x + d.sum(), h + s, i + d.sum(), s + d.sum(), b + i.sum(), k.short() * k
        (x.bfloat16() + h), x.bfloat16().float(), x.int(), x.long(), p.byte(), i.byte(), x.bool(), b.float(), x.half()
        x.to(d), x.type_as(i), x.to("cpu"), x.to("cpu", torch.int16), x.to(dtype=torch.float64, copy=True), x.cpu()
    """)


def test_activations(check):
    check("""
        x.relu(), i.relu(), F.relu6(x * 5), aten.relu6(x * 5), F.hardtanh(x), F.hardtanh(x, -0.5, 0.2), odd.relu()
        x.clamp(-1, 0.5), x.clamp(min=0), x.clamp(max=0), x.clamp(1, -1), x.clamp(m, p), x.clip(min=s), i.clamp(-2, 3)
        i.clamp(-2.5, 3.5), d.clamp(0.1, 0.3), x.clamp_min(0.1), x.clamp_max(y), (i + 2**40).clamp(max=2**40 + 1)
        x.sigmoid(), i.sigmoid(), aten.special_expit(x), x.tanh(), F.silu(x), F.mish(x), F.logsigmoid(x * 30)
        F.gelu(x), F.gelu(x, approximate="tanh"), F.hardswish(x * 3), F.hardsigmoid(x * 3), F.glu(x), F.glu(x, 0)
        F.elu(x), F.elu(x, 0.3), aten.elu(x, 0.5, 2, 3)
        F.celu(x, 0.7), F.selu(x), F.leaky_relu(x), F.leaky_relu(x, 2.0)
        F.prelu(x, v[:3]), F.prelu(v, v[:1]), F.softplus(x * 20), F.softplus(x, 2, 1), F.threshold(x, 0.5, -3)
        F.rrelu(x), F.rrelu(x, 0.1, 0.2)
        F.hardshrink(x), F.softshrink(x, 0.8), F.softsign(x), F.tanhshrink(x)
        x.softmax(0), x.softmax(-1), s.softmax(0), i.softmax(1, torch.float32), x.log_softmax(1), F.softmin(x, 2)
        aten._softmax(x, 1, False), aten._log_softmax(x, -1, False), aten.special_softmax(x, 1)
        aten.special_log_softmax(x, 1), aten._safe_softmax(x.masked_fill(b[..., :1], -inf), -1)
    """)


def test_complex_numbers(check):
    check("""
        z + z, z - x, z * z.flip(0), z / (z + 5), z * 2, -z, z.abs(), z.angle(), x.angle(), z.exp(), z.log(), z.sqrt()
        z.real, z.imag, z.conj() * z, z.conj_physical(), z**2, z.sum(1), z.mean(), z.isnan(), z == z.flip(0)
        z.resolve_conj(), z.resolve_neg(), aten._conj(z) + 1
        torch.complex(x, y), torch.polar(p, x), torch.view_as_real(z), torch.view_as_complex(x.view(2, 6, 2))
    """)


def test_simulated_quantization(check):
    check(
        """
        torch.fake_quantize_per_tensor_affine(x, 0.1, 3, 0, 15)  # not dynamic
        torch.fake_quantize_per_channel_affine(x, p[0, :, 0] / 9, j[:, 0], 1, -8, 7)  # not dynamic
        Steps.quantize_per_tensor(x, 0.01, 3, -128, 127, torch.int8)
        Steps.quantize_per_tensor(x, 0.1, 3, 0, 15, k.dtype)
        Steps.dequantize_per_tensor(k, 0.1, 99, 0, 255, k.dtype), Steps.dequantize_per_tensor(j, 0.1, 1, -9, 9, j.dtype)
        Steps.quantize_per_channel(x, p[0, 0] / 99, j[0], 2, -127, 127, torch.int8)
        Steps.dequantize_per_channel(k, p[0, :, 0], j[:, 0], 0, 0, 255, torch.uint8)
    """,
        Steps=torch.ops.quantized_decomposed,
    )
