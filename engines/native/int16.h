/* What the int16 convolutions share. On AVX2, int16 products are twice as fast as float32 ones.
 *
 * A row of inputs, and one output's weights for it, are each scaled to a length of 32767. Their dot product then
 * fits 32 bits, and 1536 inputs still keep 69 dB. A staged row ends in its scale. */
#include <math.h>

#include "avx2.h"
#include "native.h"
#include "activated.h"

#define TILE 6 /* rows whose sums stay in registers, for half a strip */

TARGET INLINE void stage_row(const Convolving *j, const float *x, size_t at) {
    int n = j->conv->inputs;
    int16_t *restrict row = (int16_t *)j->staged + at * (j->width + 2);
    float scale = sqrtf(dot(x, x, n)) * (1.f / 32767), inverse = scale > 1e-22f ? 1 / scale : 0;
    row[j->width - 1] = 0;
    int i = 0;
    for (; i + 16 <= n; i += 16) {
        const Eight *pair = (const Eight *)(x + i);
        __m256i both = _mm256_packs_epi32(_mm256_cvtps_epi32(pair[0] * inverse), _mm256_cvtps_epi32(pair[1] * inverse));
        _mm256_storeu_si256((__m256i *)(row + i), _mm256_permute4x64_epi64(both, _MM_SHUFFLE(3, 1, 2, 0)));
    }
    for (; i < n; i++) row[i] = word_at(&(float){x[i] * inverse + 12582912.0f});
    memcpy(row + j->width, &scale, sizeof scale);
}

/* The weights in one of an output's `matrices`, for the half strip that starts with it. */
INLINE const uint16_t *weights_of(const Convolving *j, int output, int matrices, int matrix) {
    return j->conv->weights + (size_t)(output / STRIP * matrices + matrix) * j->width * STRIP + output % STRIP * 2;
}

/* Set totals[count][2] to the products of `w` with the staged rows from `at` on, or add those to it. */
TARGET INLINE void multiply_rows(const Convolving *j, const uint16_t *w, size_t at, const int count, const int add,
                                 Eight (*totals)[2]) {
    const size_t pitch = j->width + 2;
    const uint16_t *x = j->staged + at * pitch, *end = x + j->width;
    Sums sums[TILE][2] = {{{0}}};
#pragma GCC unroll 2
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
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            __m256 sum = _mm256_cvtepi32_ps((__m256i)sums[r][half]);
            if (add) totals[r][half] = _mm256_fmadd_ps(sum, scale, totals[r][half]);
            else totals[r][half] = sum * scale;
        }
    }
}

/* Ask for half a strip of results early, as they are far apart and seldom in cache. */
INLINE void expect(const Convolving *j, int t, int first) {
    size_t at = (size_t)t * j->conv->outputs + first;
    __builtin_prefetch(j->y + at, 1, 2);
    if (j->residual) __builtin_prefetch(j->residual + at, 0, 2);
}

/* Store the half strip from `first` for up to `count` times, `apart` from each other, with its scales, bias and
 * residual. A time's two totals lie `pitch` after the last one's. */
TARGET INLINE void finish(const Convolving *j, int t, int apart, int count, int first, const Eight *totals, int pitch) {
    const Convolution *c = j->conv;
    size_t at = (size_t)t * c->outputs + first, step = (size_t)apart * c->outputs;
    size_t end = smaller(j->times, t + count * apart) * (size_t)c->outputs;
    const float *residual = j->residual;
    float *y = j->y;
    if (first + 16 > c->outputs) {
        for (; at < end; at += step, totals += pitch)
            for (int i = 0; first + i < c->outputs; i++)
                y[at + i] = totals[i / 8][i % 8] * c->scales[first + i] + (c->bias ? c->bias[first + i] : 0) +
                            (residual ? residual[at + i] : 0);
        return;
    }
    const Eight *scales = (const Eight *)(c->scales + first);
    Eight scale[2] = {scales[0], scales[1]}, bias[2] = {{0}};
    if (c->bias) memcpy(bias, c->bias + first, sizeof bias);
    for (; at < end; at += step, totals += pitch)
        for (int half = 0; half < 2; half++) {
            Eight sum = _mm256_fmadd_ps(totals[half], scale[half], bias[half]);
            if (residual) sum += ((const Eight *)(residual + at))[half];
            ((Eight *)(y + at))[half] = sum;
        }
}
