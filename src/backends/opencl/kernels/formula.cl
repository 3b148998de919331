// Functions of elements. FORMULAS is the cases that this program has, from the table in formulas.cc.

INLINE Floats truth(Ints holds) { return to_floats(-holds); }

INLINE Floats sigmoid(Floats x) { return 1 / (1 + exp(-x)); }

// The normal distribution's share below x, by Abramowitz and Stegun's 7.1.26: within 1e-7, and far cheaper than erf.
INLINE Floats normal_share(Floats x) {
  const Floats t = 1 / (1 + 0.23164189f * fabs(x));
  const Floats series =
      0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f)));
  const Floats tail = 0.5f * t * series * exp(-0.5f * x * x);
  return x < 0 ? tail : 1 - tail;
}

INLINE Floats floor_mod(Floats a, Floats b) {
  const Floats rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// PoCL's vector forms of these are wrong for a tiny angle when another lane has a huge one.
#define BY_LANE(function) \
  INLINE Floats lanes_##function(Floats x) { \
    float lanes[LANES]; \
    WIDE(vstore)(x, 0, lanes); \
    for (int lane = 0; lane < LANES; ++lane) lanes[lane] = function(lanes[lane]); \
    return WIDE(vload)(0, lanes); \
  }
BY_LANE(sin)
BY_LANE(cos)
BY_LANE(tan)

INLINE Floats apply(Formula formula, Floats a, Floats b, Floats c) {
  const float alpha = formula.alpha;
  const float beta = formula.beta;
  switch (formula.number) {
    FORMULAS
    default:
      return a;
  }
}
