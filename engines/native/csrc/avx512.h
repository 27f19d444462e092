/* What the AVX-512 VNNI matrix and convolution kernels share. As avx2.h, at twice the width. */
#include <immintrin.h>

#include "kernels.h"

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni,fma")))
#define VECTOR 16
#define INTRINSIC(name) _mm512_##name

typedef int32_t Sums __attribute__((vector_size(64)));
typedef long long Pairs __attribute__((vector_size(64), aligned(2), may_alias));

TARGET INLINE Sums add_pairs(Sums sums, __m512i weights, __m512i pair) {
    __asm__ volatile("vpdpwssd %1, %2, %0" : "+v"(sums) : "v"(weights), "v"(pair));
    return sums;
}

TARGET INLINE void store_rounded(int16_t *out, __m512 x) {
    _mm256_storeu_si256((__m256i *)out, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(x)));
}
