/* What the two methods of convolution share.
 *
 * On x86, int16 products are at least twice as fast as float32 ones, as fast as bfloat16 ones and much finer. A row of
 * inputs, and one output's weights for it, are each scaled to a length of 32767. Their dot product then fits 32 bits, and
 * 1536 inputs still keep 69 dB. A staged row ends in its scale. Layers that need more are float32, and unscaled.
 *
 * Include this after a processor's header, which gives:
 *   VECTOR, Floats        the floats in a register, with maximum, fused (a * b + c) and fused_by (for a lone b)
 *   Operand, Operands     what it multiplies fastest, DEPTH of them to a lane; store_operands makes them from Floats
 *   Sums, add_products    each lane gains its DEPTH products; add_repeated takes one lane's bits for all of b
 *   TILE                  the rows whose sums stay in registers, for one piece: 6 or 12 */
#pragma once
#include <math.h>

#include "floats.h"
#include "native.h"

#define PIECE (2 * VECTOR)   /* of a strip's outputs */
#define UNPACKS (DEPTH == 1) /* a piece of weights becomes floats before it meets its rows, and every row is float32 */
#define WEIGHT_PITCH (2 * (UNPACKS ? PIECE : STRIP)) /* the int16 from one float, or pair, of an output to its next */
#define CONVOLVERS {{stage_times, multiply_taps}, {stage_runs, multiply_points}, {pack_head, attend_queries}, sizeof(Operand)}

typedef float Float __attribute__((aligned(2), may_alias));
typedef int32_t Words __attribute__((vector_size(4 * VECTOR), aligned(2), may_alias));

TARGET INLINE Floats as_floats(Sums sums) { return __builtin_convertvector(sums, Floats); }
INLINE int has_float_rows(const Convolving *j) { return UNPACKS || j->conv->is_float; }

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
    if (c->before == TANH_GELU)
        for (int i = 0; i < n; i++) scratch[i] = tanh_gelu(x[i]);
    const float leak = c->leak;
    if (c->before == LEAKY)
        for (int i = 0; i < n; i++) scratch[i] = x[i] > leak * x[i] ? x[i] : leak * x[i];
    return c->before ? scratch : x;
}

TARGET INLINE void stage_row(const Convolving *j, const float *x, size_t at) {
    int n = j->conv->inputs, i = 0;
    int16_t *restrict row = j->staged + at * (j->width + 2);
    if (has_float_rows(j)) {
        memcpy(row, x, n * sizeof *x);
        return;
    }
    float scale = sqrtf(dot(x, x, n)) * (1.f / 32767), inverse = scale > 1e-22f ? 1 / scale : 0;
    row[j->width - 1] = 0;
    for (; i + VECTOR <= n; i += VECTOR) store_operands((Operand *)(row + i), *(const Floats *)(x + i) * inverse);
    for (; i < n; i++) row[i] = word_at(&(float){x[i] * inverse + 12582912.0f});
    memcpy(row + j->width, &scale, sizeof scale);
}

/* The weights in one of an output's `matrices`, for the piece that starts with it. */
INLINE const int16_t *weights_of(const Convolving *j, int output, int matrices, int matrix) {
    return j->conv->weights + (size_t)(output / STRIP * matrices + matrix) * j->depth * STRIP + output % STRIP * 2;
}

/* The int16 from one matrix of a ready piece to the next. */
INLINE size_t matrix_pitch(const Convolving *j) { return (size_t)j->width * WEIGHT_PITCH / 2; }

/* The Floats of scratch that so many matrices of a piece need. */
INLINE size_t scratch_size(const Convolving *j, int matrices) { return UNPACKS ? (size_t)matrices * j->width : 1; }

/* `count` matrices of a piece as multiply_rows reads them: where they lie, or in `scratch`. */
TARGET INLINE const int16_t *ready(const Convolving *j, const int16_t *w, int count, Floats *scratch) {
    if (!UNPACKS) return w;
    const int inputs = j->conv->inputs;
    Floats *out = scratch;
    if (j->conv->is_float) {
        for (int i = 0; i < count * inputs; i++, w += 2 * STRIP, out += 2) memcpy(out, w, 2 * sizeof *out);
        return (const int16_t *)scratch;
    }
    for (; count > 0; count--)
        for (int left = inputs; left > 0; out += 2 * smaller(left, 2), left -= 2, w += 2 * STRIP) {
            Words low = ((const Words *)w)[0], high = ((const Words *)w)[1];
            __builtin_prefetch(w + PREFETCH / 2);
            out[0] = __builtin_convertvector(low << 16 >> 16, Floats);
            out[1] = __builtin_convertvector(high << 16 >> 16, Floats);
            if (left == 1) continue;
            out[2] = __builtin_convertvector(low >> 16, Floats);
            out[3] = __builtin_convertvector(high >> 16, Floats);
        }
    return (const int16_t *)scratch;
}

/* As multiply_rows, in float32. */
TARGET INLINE void multiply_floats(const Convolving *j, const int16_t *w, size_t at, const int count, const int add,
                                   Floats (*totals)[2]) {
    const size_t pitch = j->width + 2;
    const int16_t *x = j->staged + at * pitch, *end = x + j->width;
    Floats sums[TILE][2] = {{{0}}};
#pragma GCC unroll 2
    for (; x < end; x += 2, w += WEIGHT_PITCH) {
        Floats low = ((const Floats *)w)[0], high = ((const Floats *)w)[1];
        for (int i = 0; !UNPACKS && i < 2 * PIECE; i += 32) __builtin_prefetch(w + PREFETCH / 2 + i);
#pragma GCC unroll 12
        for (int r = 0; r < count; r++) {
            float input = *(const Float *)(x + r * pitch);
            sums[r][0] = fused_by(low, input, sums[r][0]);
            sums[r][1] = fused_by(high, input, sums[r][1]);
        }
    }
#pragma GCC unroll 12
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
    if (has_float_rows(j)) {
        multiply_floats(j, w, at, count, add, totals);
        return;
    }
    const size_t pitch = j->width + 2;
    const int16_t *x = j->staged + at * pitch, *end = x + j->width;
    Sums sums[TILE][2] = {{{0}}};
#pragma GCC unroll 2
    for (; x < end; x += 2, w += WEIGHT_PITCH) {
        Operands low = ((const Operands *)w)[0], high = ((const Operands *)w)[1];
        for (int i = 0; i < 2 * PIECE; i += 32) __builtin_prefetch(w + PREFETCH / 2 + i);
#pragma GCC unroll 12
        for (int r = 0; r < count; r++) {
            float pair = *(const Float *)(x + r * pitch);
            sums[r][0] = add_repeated(sums[r][0], low, pair);
            sums[r][1] = add_repeated(sums[r][1], high, pair);
        }
    }
#pragma GCC unroll 12
    for (int r = 0; r < count; r++) {
        float scale = from_bits(word_at(end + r * pitch));
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            Floats sum = as_floats(sums[r][half]);
            if (add) totals[r][half] = fused_by(sum, scale, totals[r][half]);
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
            Floats sum = fused(totals[half], scale[half], bias[half]);
            if (residual) sum += ((const Floats *)(residual + at))[half];
            ((Floats *)(y + at))[half] = sum;
        }
}
