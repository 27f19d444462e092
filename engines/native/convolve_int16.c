/* Convolutions on AVX2, whose int16 products are twice as fast as its float32 ones.
 *
 * One time's inputs, and one output's weights in a tap, are each scaled to a length of 32767. Their dot product
 * then fits 32 bits, and 1536 inputs still keep 69 dB. A staged row ends in its scale. */
#ifdef __x86_64__
#include <math.h>

#include "avx2.h"
#include "native.h"
#include "activated.h"

#define TILE 6 /* times whose sums stay in registers, for half a strip */

TARGET static void stage(const void *job, int part) {
    const Convolving *j = job;
    int n = j->conv->inputs;
    float active[n];
    for (int t = part * j->staged_times; t < smaller(j->count, (part + 1) * j->staged_times); t++) {
        const float *x = activated(j->conv, j->x + (size_t)t * n, active);
        int16_t *restrict row = (int16_t *)j->staged + (size_t)(j->reach + t) * (j->width + 2);
        float scale = sqrtf(dot(x, x, n)) / 32767, inverse = scale > 1e-22f ? 1 / scale : 0;
        row[j->width - 1] = 0;
        for (int i = 0; i < n; i++) row[i] = word_at(&(float){x[i] * inverse + 12582912.0f});
        memcpy(row + j->width, &scale, sizeof scale);
    }
}

TARGET INLINE __m256 load(const float *values, size_t at, Sums lanes) {
    return values ? _mm256_maskload_ps(values + at, (__m256i)lanes) : _mm256_setzero_ps();
}

TARGET INLINE void tile(const Convolving *j, int first, int t, const int count) {
    const Convolution *c = j->conv;
    const size_t width = j->width, pitch = width + 2;
    const uint16_t *w = c->weights + (size_t)(first / STRIP) * c->taps * width * STRIP + first % STRIP * 2;
    Eight totals[TILE][2] = {{{0}}};
    for (int tap = 0; tap < c->taps; tap++) {
        const uint16_t *x = j->staged + (t + tap * c->dilation) * pitch, *end = x + width;
        Sums sums[TILE][2] = {{{0}}};
        for (; x < end; x += 2, w += 2 * STRIP) {
            __m256i low = _mm256_loadu_si256((const __m256i *)w), high = _mm256_loadu_si256((const __m256i *)w + 1);
            __builtin_prefetch(w + PREFETCH);
#pragma GCC unroll 8
            for (int r = 0; r < count; r++) {
                __m256i pair = _mm256_set1_epi32(word_at(x + r * pitch));
                sums[r][0] = add_pairs(sums[r][0], low, pair);
                sums[r][1] = add_pairs(sums[r][1], high, pair);
            }
        }
#pragma GCC unroll 8
        for (int r = 0; r < count; r++) {
            __m256 scale = _mm256_set1_ps(from_bits(word_at(end + r * pitch)));
            totals[r][0] = _mm256_fmadd_ps(_mm256_cvtepi32_ps((__m256i)sums[r][0]), scale, totals[r][0]);
            totals[r][1] = _mm256_fmadd_ps(_mm256_cvtepi32_ps((__m256i)sums[r][1]), scale, totals[r][1]);
        }
    }
    for (int half = 0; half < 2 && first < c->outputs; half++, first += 8) {
        Sums lanes = (Sums){0, 1, 2, 3, 4, 5, 6, 7} < c->outputs - first;
        __m256 scale = load(c->scales, first, lanes), bias = load(c->bias, first, lanes);
        for (int r = 0; r < count; r++) {
            size_t at = (size_t)(t + r) * c->outputs + first;
            Eight y = _mm256_fmadd_ps(totals[r][half], scale, bias) + load(j->residual, at, lanes);
            if (lanes[7]) *(Eight *)(j->y + at) = y;
            else memcpy(j->y + at, &y, (c->outputs - first) * sizeof(float));
        }
    }
}

TARGET static void convolve_part(const void *job, int part) {
    const Convolving *j = job;
    int start = part / j->strips * TASK_TIMES, end = smaller(j->count, start + TASK_TIMES);
    int from = part % j->strips * STRIP, to = smaller(from + STRIP, j->conv->outputs);
    for (int first = from; first < to; first += 16) {
        int t = start;
        for (int stop = end - (end - start) % (2 * TILE); t < stop; t += TILE) tile(j, first, t, TILE);
        for (; t + 4 <= end; t += 4) tile(j, first, t, 4);
        for (; t < end; t++) tile(j, first, t, 1);
    }
}

const Convolver int16_convolver = {stage, convolve_part};
#endif
