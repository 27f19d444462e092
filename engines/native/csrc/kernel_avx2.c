/* AVX2. Its byte product needs three more steps to be signed and summed, so one int16 product costs no more than
 * one int8 term. Activations are therefore int16, and weights are widened as they are read. */
#ifdef __x86_64__
#include "avx2.h"
#include "rows.h"
#include "x86.h"

typedef struct __attribute__((may_alias)) {
    int16_t values[GROUP]; /* each four in the order 0, 2, 1, 3, to meet the weights' even bytes and then the odd */
    float scale, unused[3];
} Wide;
_Static_assert(sizeof(Wide) == 2 * sizeof(Quantised), "a wide group takes the room of two terms");

static int supported(void) { return has_avx2_and_fma(); }

TARGET static void widen(const float *x, int n, int terms, Quantised *slots) {
    for (Wide *out = (Wide *)slots; n > 0; n -= GROUP, x += GROUP, out++) {
        float group[GROUP] = {0};
        if (n >= GROUP) memcpy(group, x, sizeof group);
        else memcpy(group, x, n * sizeof *x);
        float scale = out->scale = largest_of(group) / 32767, inverse = scale > 1e-30f ? 1 / scale : 0;
        for (int i = 0; i < GROUP; i += 8) {
            __m256i whole = _mm256_cvtps_epi32(_mm256_loadu_ps(group + i) * inverse);
            whole = _mm256_shuffle_epi32(whole, _MM_SHUFFLE(3, 1, 2, 0));
            __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
            _mm_storeu_si128((__m128i *)(out->values + i), halves);
        }
    }
}

/* The odd bytes or the even ones, as int16. A product by one and zero takes one step, where shifts would take two. */
TARGET INLINE __m256i widened(__m256i bytes, const int odd) {
    return odd ? _mm256_srai_epi16(bytes, 8) : _mm256_maddubs_epi16(_mm256_set1_epi16(1), bytes);
}

/* y[panels][count][PANEL], where a panel lies `apart` scales after the last. There are at most four sums. */
TARGET INLINE void block(const int8_t *values, const uint16_t *scales, size_t apart, int groups, const Quantised *slots,
                         const int panels, const int count, Ahead ahead, float *y) {
    const Wide *x = (const Wide *)slots;
    Floats totals[4][2] = {{{0}}};
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        Sums sums[4][2] = {{{0}}};
#pragma GCC unroll 8
        for (int quad = 0; quad < GROUP; quad += 4)
#pragma GCC unroll 4
            for (int p = 0; p < panels; p++) {
                const __m256i *at = (const __m256i *)(values + p * apart * GROUP + quad * PANEL);
                if (panels == 1) fetch(&ahead);
                else __builtin_prefetch((const char *)at + PREFETCH / panels, 0, 2);
#pragma GCC unroll 2
                for (int odd = 0; odd < 2; odd++) {
                    __m256i low = widened(_mm256_loadu_si256(at), odd), high = widened(_mm256_loadu_si256(at + 1), odd);
#pragma GCC unroll 4
                    for (int r = 0; r < count; r++) {
                        __m256i pair = _mm256_set1_epi32(word_at(x[r * groups].values + quad + 2 * odd));
                        sums[p * count + r][0] = add_products(sums[p * count + r][0], low, pair);
                        sums[p * count + r][1] = add_products(sums[p * count + r][1], high, pair);
                    }
                }
            }
#pragma GCC unroll 8
        for (int i = 0; i < 2 * panels; i++) {
            const uint16_t *own = scales + i / 2 * apart;
            __builtin_prefetch(own + 8 * PANEL);
            __m256i bits = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)own + i % 2));
            __m256 scale = _mm256_castsi256_ps(_mm256_slli_epi32(bits, 16));
#pragma GCC unroll 4
            for (int r = 0; r < count; r++) {
                int at = i / 2 * count + r;
                __m256 sum = _mm256_cvtepi32_ps((__m256i)sums[at][i % 2]);
                totals[at][i % 2] = _mm256_fmadd_ps(sum, scale * x[r * groups].scale, totals[at][i % 2]);
            }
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
    block(values, scales, apart, groups, x, STREAMS, 1, (Ahead){0}, y);
}

PANEL_FROM_TILES(4, 2)
const Kernel avx2_kernel = {"avx2", supported, 1, panel, widen, normalise, activate, attend, streams,
                            .convolvers = &avx2_convolvers};
#endif
