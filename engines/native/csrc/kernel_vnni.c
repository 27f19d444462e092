/* AVX-512 VNNI. Its byte product is unsigned by signed, so weights gain 128, which `offset` takes back. */
#ifdef __x86_64__
#include "avx512.h"
#include "rows.h"
#include "x86.h"

static int supported(void) { return has_avx512_vnni(); }

/* y[panels][count][PANEL], where a panel lies `apart` scales after the last. There are at most eight sums. */
TARGET INLINE void block(const int8_t *values, const uint16_t *scales, size_t apart, int groups, const Quantised *x,
                         const int panels, const int count, Ahead ahead, float *y) {
    __m512 totals[8] = {{0}};
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        Sums sums[8];
#pragma GCC unroll 8
        for (int i = 0; i < panels * count; i++) sums[i] = (Sums)_mm512_set1_epi32(x[i % count * groups].offset);
#pragma GCC unroll 8
        for (int quad = 0; quad < GROUP; quad += 4)
#pragma GCC unroll 4
            for (int p = 0; p < panels; p++) {
                const int8_t *at = values + p * apart * GROUP + quad * PANEL;
                if (panels == 1) fetch(&ahead);
                else __builtin_prefetch(at + PREFETCH / panels, 0, 2);
                __m512i w = _mm512_xor_si512(_mm512_loadu_si512(at), _mm512_set1_epi8(-128));
#pragma GCC unroll 8
                for (int r = 0; r < count; r++) {
                    __m512i four = _mm512_set1_epi32(word_at(x[r * groups].values + quad));
                    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums[p * count + r]) : "v"(w), "v"(four));
                }
            }
#pragma GCC unroll 4
        for (int p = 0; p < panels; p++) {
            __builtin_prefetch(scales + p * apart + 8 * PANEL);
            __m512i bits = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)(scales + p * apart)));
            __m512 scale = _mm512_castsi512_ps(_mm512_slli_epi32(bits, 16));
#pragma GCC unroll 8
            for (int r = 0, at = p * count; r < count; r++, at++)
                totals[at] = _mm512_fmadd_ps(_mm512_cvtepi32_ps((__m512i)sums[at]), scale * x[r * groups].scale, totals[at]);
        }
    }
    memcpy(y, totals, panels * count * PANEL * sizeof *y);
}

TARGET INLINE void tile(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, const int count,
                        Ahead ahead, float *y) {
    block(values, scales, 0, groups, x, 1, count, ahead, y);
}

TARGET static void streams(const int8_t *values, const uint16_t *scales, size_t apart, int groups, const Quantised *x,
                           int terms, float *y) {
    if (terms == 1) block(values, scales, apart, groups, x, STREAMS, 1, (Ahead){0}, y);
    else block(values, scales, apart, groups, x, STREAMS, 2, (Ahead){0}, y);
}

PANEL_FROM_TILES(8, 1)
const Kernel vnni_kernel = {"avx512-vnni", supported, 0, panel, quantise, normalise, activate, attend, streams,
                            .convolvers = &vnni_convolvers};
#endif
