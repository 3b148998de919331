// Functions that <cmath> lacks or, like lgamma with its global sign, cannot share between threads.
#pragma once

namespace thimble {

// Of the gamma function's absolute value.
double log_gamma(double x);
double digamma(double x);
double inverse_erf(double x);

}  // namespace thimble
