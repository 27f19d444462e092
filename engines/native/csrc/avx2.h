/* What the AVX2 matrix and convolution kernels share. */
#include <immintrin.h>

#include "kernels.h"

#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR 8 /* floats */
#define INTRINSIC(name) _mm256_##name

typedef int32_t Sums __attribute__((vector_size(32)));
typedef long long Pairs __attribute__((vector_size(32), aligned(2), may_alias));

/* Add the products of eight pairs of int16 weights with one pair of activations. Given intrinsics, compilers
 * reorder these sums and spill them. */
TARGET INLINE Sums add_pairs(Sums sums, __m256i weights, __m256i pair) {
    __m256i products;
    __asm__ volatile("vpmaddwd %2, %3, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=x"(products) : "x"(weights), "x"(pair));
    return sums;
}

TARGET INLINE void store_rounded(int16_t *out, __m256 x) {
    __m256i whole = _mm256_cvtps_epi32(x);
    _mm_storeu_si128((__m128i *)out, _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
}
