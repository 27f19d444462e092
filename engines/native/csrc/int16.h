/* What the two methods of convolution share. Include this after avx2.h or avx512.h.
 *
 * int16 products are at least twice as fast as float32 ones, as fast as bfloat16 ones and much finer. A row of inputs,
 * and one output's weights for it, are each scaled to a length of 32767. Their dot product then fits 32 bits, and
 * 1536 inputs still keep 69 dB. A staged row ends in its scale. Layers that need more are float32, and unscaled. */
#pragma once
#include <math.h>

#include "floats.h"
#include "native.h"

#define PIECE (2 * VECTOR) /* of a strip's outputs */
#define TILE 6             /* rows whose sums stay in registers, for one piece */

typedef float Floats __attribute__((vector_size(4 * VECTOR), aligned(4), may_alias));
typedef float Float __attribute__((may_alias));

/* The activated inputs under the oldest tap of the slab's output `t`: where they lie, or in `scratch`. */
TARGET INLINE const float *activated(const Convolving *j, int t, float *scratch) {
    const Convolution *c = j->conv;
    const int n = c->inputs, reach = (c->taps - 1) * c->dilation;
    t += j->first - reach + c->lookahead;
    if (t >= j->count || (t < 0 && !j->past)) return memset(scratch, 0, n * sizeof *scratch);
    const size_t pitch = c->before == GATE ? 2 * n : n;
    const float *x = t < 0 ? j->past + (reach + t) * pitch : j->x + t * pitch;
    for (size_t i = 0; i < pitch; i += 16) __builtin_prefetch(x + 4 * c->dilation * pitch + i, 0, 2);
    if (c->before == GATE) {
        for (int i = 0; i < n; i++) scratch[i] = gated(x[i], x[n + i]);
        return scratch;
    }
    if (c->slope) {
        for (int i = 0; i < n; i++) scratch[i] = x[i] * c->slope[i] + c->shift[i];
        x = scratch;
    }
    if (c->before == SNAKE)
        for (int i = 0; i < n; i++) scratch[i] = x[i] + c->gain[i] * sine_squared(x[i] * c->frequency[i]);
    if (c->before == ELU)
        for (int i = 0; i < n; i++) scratch[i] = x[i] > 0 ? x[i] : exponential(x[i]) - 1;
    if (c->before == GELU)
        for (int i = 0; i < n; i++) scratch[i] = gelu(x[i]);
    const float leak = c->leak;
    if (c->before == LEAKY)
        for (int i = 0; i < n; i++) scratch[i] = x[i] > leak * x[i] ? x[i] : leak * x[i];
    return c->before ? scratch : x;
}

TARGET INLINE void stage_row(const Convolving *j, const float *x, size_t at) {
    int n = j->conv->inputs, i = 0;
    int16_t *restrict row = j->staged + at * (j->width + 2);
    if (j->conv->is_float) {
        memcpy(row, x, n * sizeof *x);
        return;
    }
    float scale = sqrtf(dot(x, x, n)) * (1.f / 32767), inverse = scale > 1e-22f ? 1 / scale : 0;
    row[j->width - 1] = 0;
    for (; i + VECTOR <= n; i += VECTOR) store_rounded(row + i, *(const Floats *)(x + i) * inverse);
    for (; i < n; i++) row[i] = word_at(&(float){x[i] * inverse + 12582912.0f});
    memcpy(row + j->width, &scale, sizeof scale);
}

/* The weights in one of an output's `matrices`, for the piece that starts with it. */
INLINE const int16_t *weights_of(const Convolving *j, int output, int matrices, int matrix) {
    return j->conv->weights + (size_t)(output / STRIP * matrices + matrix) * j->width * STRIP + output % STRIP * 2;
}

/* As multiply_rows, in float32. */
TARGET INLINE void multiply_floats(const Convolving *j, const int16_t *w, size_t at, const int count, const int add,
                                   Floats (*totals)[2]) {
    const size_t pitch = j->width + 2;
    const int16_t *x = j->staged + at * pitch, *end = x + j->width;
    Floats sums[TILE][2] = {{{0}}};
#pragma GCC unroll 2
    for (; x < end; x += 2, w += 2 * STRIP) {
        Floats low = ((const Floats *)w)[0], high = ((const Floats *)w)[1];
        for (int i = 0; i < 2 * PIECE; i += 32) __builtin_prefetch(w + PREFETCH / 2 + i);
#pragma GCC unroll 8
        for (int r = 0; r < count; r++) {
            Floats input = INTRINSIC(set1_ps)(*(const Float *)(x + r * pitch));
            sums[r][0] = INTRINSIC(fmadd_ps)(low, input, sums[r][0]);
            sums[r][1] = INTRINSIC(fmadd_ps)(high, input, sums[r][1]);
        }
    }
#pragma GCC unroll 8
    for (int r = 0; r < count; r++)
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            if (add) totals[r][half] += sums[r][half];
            else totals[r][half] = sums[r][half];
        }
}

/* Set totals[count][2] to the products of `w` with the staged rows from `at` on, or add those to it. */
TARGET INLINE void multiply_rows(const Convolving *j, const int16_t *w, size_t at, const int count, const int add,
                                 Floats (*totals)[2]) {
    if (j->conv->is_float) {
        multiply_floats(j, w, at, count, add, totals);
        return;
    }
    const size_t pitch = j->width + 2;
    const int16_t *x = j->staged + at * pitch, *end = x + j->width;
    Sums sums[TILE][2] = {{{0}}};
#pragma GCC unroll 2
    for (; x < end; x += 2, w += 2 * STRIP) {
        Pairs low = ((const Pairs *)w)[0], high = ((const Pairs *)w)[1];
        for (int i = 0; i < 2 * PIECE; i += 32) __builtin_prefetch(w + PREFETCH / 2 + i);
#pragma GCC unroll 8
        for (int r = 0; r < count; r++) {
            Pairs pair = INTRINSIC(set1_epi32)(word_at(x + r * pitch));
            sums[r][0] = add_pairs(sums[r][0], low, pair);
            sums[r][1] = add_pairs(sums[r][1], high, pair);
        }
    }
#pragma GCC unroll 8
    for (int r = 0; r < count; r++) {
        Floats scale = INTRINSIC(set1_ps)(from_bits(word_at(end + r * pitch)));
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            Floats sum = INTRINSIC(cvtepi32_ps)((Pairs)sums[r][half]);
            if (add) totals[r][half] = INTRINSIC(fmadd_ps)(sum, scale, totals[r][half]);
            else totals[r][half] = sum * scale;
        }
    }
}

/* Ask for a piece of results early, as they are far apart and seldom in cache. */
INLINE void expect(const Convolving *j, int t, int first) {
    for (size_t at = (size_t)t * j->conv->outputs + first, end = at + PIECE; at < end; at += 16) {
        __builtin_prefetch(j->y + at, 1, 2);
        if (j->residual) __builtin_prefetch(j->residual + at, 0, 2);
    }
}

/* Store the piece from `first` for up to `count` times, `apart` from each other, with its scales, bias and
 * residual. A time's two totals lie `pitch` after the last one's. */
TARGET INLINE void finish(const Convolving *j, int t, int apart, int count, int first, const Floats *totals, int pitch) {
    const Convolution *c = j->conv;
    size_t at = (size_t)t * c->outputs + first, step = (size_t)apart * c->outputs;
    size_t end = smaller(j->times, t + count * apart) * (size_t)c->outputs;
    const float *residual = j->residual;
    float *y = j->y;
    if (first + PIECE > c->outputs) {
        for (; at < end; at += step, totals += pitch)
            for (int i = 0; first + i < c->outputs; i++)
                y[at + i] = ((const float *)totals)[i] * c->scales[first + i] + (c->bias ? c->bias[first + i] : 0) +
                            (residual ? residual[at + i] : 0);
        return;
    }
    const Floats *scales = (const Floats *)(c->scales + first);
    Floats scale[2] = {scales[0], scales[1]}, bias[2] = {{0}};
    if (c->bias) memcpy(bias, c->bias + first, sizeof bias);
    for (; at < end; at += step, totals += pitch)
        for (int half = 0; half < 2; half++) {
            Floats sum = INTRINSIC(fmadd_ps)(totals[half], scale[half], bias[half]);
            if (residual) sum += ((const Floats *)(residual + at))[half];
            ((Floats *)(y + at))[half] = sum;
        }
}
