/* What a convolution reads. Include this after defining TARGET. */
#include "floats.h"

/* The activated inputs under the oldest tap of the slab's output `t`: where they lie, or in `scratch`. */
TARGET INLINE const float *activated(const Convolving *j, int t, float *scratch) {
    const Convolution *c = j->conv;
    const int n = c->inputs, reach = (c->taps - 1) * c->dilation;
    t += j->first - reach + c->lead;
    if (t >= j->count || (t < 0 && !j->past)) return memset(scratch, 0, n * sizeof *scratch);
    const float *x = t < 0 ? j->past + (size_t)(reach + t) * n : j->x + (size_t)t * n;
    for (int i = 0; i < n; i += 16) __builtin_prefetch(x + (size_t)4 * c->dilation * n + i, 0, 2);
    if (c->slope) {
        for (int i = 0; i < n; i++) scratch[i] = x[i] * c->slope[i] + c->shift[i];
        x = scratch;
    }
    if (c->before == SNAKE)
        for (int i = 0; i < n; i++) scratch[i] = x[i] + c->gain[i] * sine_squared(x[i] * c->frequency[i]);
    if (c->before == ELU)
        for (int i = 0; i < n; i++) scratch[i] = x[i] > 0 ? x[i] : exponential(x[i]) - 1;
    return c->before ? scratch : x;
}
