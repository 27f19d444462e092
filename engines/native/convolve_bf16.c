/* Convolutions on AVX-512 BF16. The activation before one and the sums inside it stay float32. */
#include "native.h"

#ifdef HAS_BF16
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512bf16,fma")))
#include "activated.h"

#define TILE 8 /* times whose sums stay in registers */

INLINE __mmask16 first_lanes(int n) { return n >= 16 ? 0xffff : n > 0 ? (1 << n) - 1 : 0; }

TARGET static void stage(const void *job, int part) {
    const Convolving *j = job;
    int n = j->conv->inputs;
    float active[n];
    for (int t = part * j->task_rows; t < smaller(j->rows, (part + 1) * j->task_rows); t++) {
        const float *x = activated(j, t, active);
        for (int i = 0; i < n; i += 16) {
            __m512 values = _mm512_maskz_loadu_ps(first_lanes(n - i), x + i);
            _mm256_mask_storeu_epi16(j->staged + (size_t)t * j->width + i, first_lanes(j->width - i),
                                     (__m256i)_mm512_cvtneps_pbh(values));
        }
    }
}

TARGET INLINE void tile(const Convolving *j, int strip, int t, const int count) {
    const Convolution *c = j->conv;
    const size_t width = j->width;
    const uint16_t *w = c->weights + (size_t)strip * c->taps * width * STRIP;
    __m512 sums[TILE][2] = {{{0}}};
    for (int tap = 0; tap < c->taps; tap++)
        for (const uint16_t *x = j->staged + (t + tap * c->dilation) * width, *end = x + width; x < end; x += 2) {
            __m512bh low = (__m512bh)_mm512_loadu_si512(w), high = (__m512bh)_mm512_loadu_si512(w + STRIP);
            __builtin_prefetch(w + PREFETCH / 2);
            __builtin_prefetch(w + PREFETCH / 2 + STRIP);
            w += 2 * STRIP;
            for (int r = 0; r < count; r++) {
                __m512bh pair = (__m512bh)_mm512_set1_epi32(word_at(x + r * width));
                sums[r][0] = _mm512_dpbf16_ps(sums[r][0], low, pair);
                sums[r][1] = _mm512_dpbf16_ps(sums[r][1], high, pair);
            }
        }
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        int first = smaller(strip * STRIP + half * 16, c->outputs);
        __mmask16 lanes = first_lanes(c->outputs - first);
#pragma GCC unroll 8
        for (int r = 0; r < count; r++) {
            size_t at = (size_t)(t + r) * c->outputs + first;
            __m512 sum = sums[r][half];
            if (c->bias) sum += _mm512_maskz_loadu_ps(lanes, c->bias + first);
            if (j->residual) sum += _mm512_maskz_loadu_ps(lanes, j->residual + at);
            _mm512_mask_storeu_ps(j->y + at, lanes, sum);
        }
    }
}

TARGET static void convolve_part(const void *job, int part) {
    const Convolving *j = job;
    int strip = part % j->strips, t = part / j->strips * TASK_TIMES, end = smaller(j->times, t + TASK_TIMES);
    for (; t + TILE <= end; t += TILE) tile(j, strip, t, TILE);
    for (; t + 4 <= end; t += 4) tile(j, strip, t, 4);
    for (; t < end; t++) tile(j, strip, t, 1);
}

const Convolver bf16_convolver = {stage, convolve_part};
#endif
