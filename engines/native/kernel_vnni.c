/* AVX-512 VNNI. Its byte product is unsigned by signed, so weights gain 128, which `offset` takes back. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni,fma")))
#include "rows.h"

static int supported(void) { return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni"); }

TARGET INLINE void tile(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, const int count,
                        float *y) {
    __m512 totals[4] = {{0}};
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        __m512i sums[4];
        for (int r = 0; r < count; r++) sums[r] = _mm512_set1_epi32(x[r * groups].offset);
        __builtin_prefetch(scales + 8 * PANEL);
        for (int quad = 0; quad < GROUP; quad += 4) {
            __builtin_prefetch(values + quad * PANEL + PREFETCH, 0, 2);
            __m512i w = _mm512_xor_si512(_mm512_loadu_si512(values + quad * PANEL), _mm512_set1_epi8(-128));
            for (int r = 0; r < count; r++)
                sums[r] = _mm512_dpbusd_epi32(sums[r], w, _mm512_set1_epi32(word_at(x[r * groups].values + quad)));
        }
        __m512i bits = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)scales));
        __m512 scale = _mm512_castsi512_ps(_mm512_slli_epi32(bits, 16));
        for (int r = 0; r < count; r++) {
            __m512 both = _mm512_mul_ps(scale, _mm512_set1_ps(x[r * groups].scale));
            totals[r] = _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[r]), both, totals[r]);
        }
    }
    for (int r = 0; r < count; r++) _mm512_storeu_ps(y + r * PANEL, totals[r]);
}

PANEL_FROM_TILES(1)
const Kernel vnni_kernel = KERNEL("avx512-vnni");
#endif
