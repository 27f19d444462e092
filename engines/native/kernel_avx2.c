/* AVX2. Its byte product is unsigned by signed, so each weight's sign moves onto the activation. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#include "rows.h"

static int supported(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

TARGET INLINE void tile(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, const int count,
                        float *y) {
    const __m256i ones = _mm256_set1_epi16(1);
    memset(y, 0, count * PANEL * sizeof *y);
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        __m256i sums[4][2] = {{{0}}};
        __builtin_prefetch(scales + 8 * PANEL);
#pragma GCC unroll 1
        for (int quad = 0; quad < GROUP; quad += 4) {
            const __m256i *at = (const __m256i *)(values + quad * PANEL);
            __builtin_prefetch((const char *)at + PREFETCH, 0, 2);
            for (int half = 0; half < 2; half++) {
                __m256i w = _mm256_loadu_si256(at + half), magnitude = _mm256_abs_epi8(w);
                for (int r = 0; r < count; r++) {
                    __m256i a = _mm256_sign_epi8(_mm256_set1_epi32(word_at(x[r * groups].values + quad)), w);
                    __m256i pairs = _mm256_maddubs_epi16(magnitude, a); /* 2 * 127 * 127 fits 16 bits */
                    sums[r][half] = _mm256_add_epi32(sums[r][half], _mm256_madd_epi16(pairs, ones));
                }
            }
        }
        for (int half = 0; half < 2; half++) {
            __m256i bits = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)scales + half));
            __m256 scale = _mm256_castsi256_ps(_mm256_slli_epi32(bits, 16));
            for (int r = 0; r < count; r++) {
                float *out = y + r * PANEL + half * 8;
                __m256 both = _mm256_mul_ps(scale, _mm256_set1_ps(x[r * groups].scale));
                _mm256_storeu_ps(out, _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[r][half]), both, _mm256_loadu_ps(out)));
            }
        }
    }
}

PANEL_FROM_TILES
const Kernel avx2_kernel = KERNEL("avx2");
#endif
