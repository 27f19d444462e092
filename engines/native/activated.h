/* The activation before a convolution. Include this after defining TARGET. */
#include "floats.h"

/* One time's inputs: `x` itself, or `scratch` filled from it. */
TARGET INLINE const float *activated(const Convolution *c, const float *x, float *restrict scratch) {
    if (c->before == SNAKE)
        for (int i = 0; i < c->inputs; i++) scratch[i] = x[i] + c->gain[i] * sine_squared(x[i] * c->frequency[i]);
    if (c->before == ELU)
        for (int i = 0; i < c->inputs; i++) scratch[i] = x[i] > 0 ? x[i] : exponential(x[i]) - 1;
    return c->before ? scratch : x;
}
