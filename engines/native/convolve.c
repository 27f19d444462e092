/* The codecs' convolutions on AVX-512 BF16. The activation before one and the sums inside it stay float32. */
#include <stdlib.h>

#include "native.h"

#if defined(__x86_64__) && (__GNUC__ >= 11 || __clang_major__ >= 17)
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512bf16,fma")))
#include "floats.h"

#define TILE 8         /* times whose sums stay in registers */
#define TASK_TIMES 256 /* their inputs stay in cache beside a strip of weights */
#define TASK_INPUTS 16384

int tts_can_convolve(void) { return kernel == &vnni_kernel && __builtin_cpu_supports("avx512bf16"); }

typedef struct {
    const Convolution *conv;
    const float *x, *residual;
    float *y;
    uint16_t *staged; /* [reach + count][width], bfloat16 */
    int count, reach, width, strips, staged_times;
} Job;

INLINE __mmask16 first_lanes(int n) { return n >= 16 ? 0xffff : n > 0 ? (1 << n) - 1 : 0; }

TARGET static void stage(const void *job, int part) {
    const Job *j = job;
    const Convolution *c = j->conv;
    int n = c->inputs;
    float active[n];
    for (int t = part * j->staged_times; t < smaller(j->count, (part + 1) * j->staged_times); t++) {
        const float *x = j->x + (size_t)t * n;
        if (c->before == SNAKE)
            for (int i = 0; i < n; i++) active[i] = x[i] + c->gain[i] * sine_squared(x[i] * c->frequency[i]);
        if (c->before == ELU)
            for (int i = 0; i < n; i++) active[i] = x[i] > 0 ? x[i] : exponential(x[i]) - 1;
        for (int i = 0; i < n; i += 16) {
            __m512 values = _mm512_maskz_loadu_ps(first_lanes(n - i), (c->before ? active : x) + i);
            _mm256_mask_storeu_epi16(j->staged + (size_t)(j->reach + t) * j->width + i, first_lanes(j->width - i),
                                     (__m256i)_mm512_cvtneps_pbh(values));
        }
    }
}

TARGET INLINE void tile(const Job *j, int strip, int t, const int count) {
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
    const Job *j = job;
    int strip = part % j->strips, t = part / j->strips * TASK_TIMES, end = smaller(j->count, t + TASK_TIMES);
    for (; t + TILE <= end; t += TILE) tile(j, strip, t, TILE);
    for (; t + 4 <= end; t += 4) tile(j, strip, t, 4);
    for (; t < end; t++) tile(j, strip, t, 1);
}

int tts_convolve(const Convolution *c, const float *x, int count, const uint16_t *past, uint16_t *future,
                 const float *residual, float *y) {
    int width = c->inputs + c->inputs % 2, reach = (c->taps - 1) * c->dilation, times = TASK_INPUTS / width + 1;
    size_t row = width * sizeof *past;
    uint16_t *staged = malloc((reach + count) * row + 1);
    if (!staged) return 1;
    Job job = {c, x, residual, y, staged, count, reach, width, (c->outputs + STRIP - 1) / STRIP, times};
    if (past) memcpy(staged, past, reach * row);
    else memset(staged, 0, reach * row);
    pool_run(stage, &job, (count + times - 1) / times);
    pool_run(convolve_part, &job, job.strips * ((count + TASK_TIMES - 1) / TASK_TIMES));
    if (reach) memcpy(future, staged + (size_t)count * width, reach * row);
    free(staged);
    return 0;
}
#else
int tts_can_convolve(void) { return 0; }
int tts_convolve(const Convolution *c, const float *x, int count, const uint16_t *past, uint16_t *future,
                 const float *residual, float *y) {
    return 1;
}
#endif
