/* What the AVX-512 VNNI matrix and convolution kernels share. As avx2.h, at twice the width. */
#include <immintrin.h>

#include "kernels.h"

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni,fma")))
#define VECTOR 16
#define TILE 12
#define DEPTH 2

typedef int16_t Operand;
typedef long long Operands __attribute__((vector_size(64), aligned(2), may_alias));
typedef int32_t Sums __attribute__((vector_size(64)));
typedef float Floats __attribute__((vector_size(64), aligned(4), may_alias));

TARGET INLINE Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
TARGET INLINE Floats fused_by(Floats a, float b, Floats c) { return fused(a, _mm512_set1_ps(b), c); }
TARGET INLINE Floats maximum(Floats a, Floats b) { return _mm512_max_ps(a, b); }

TARGET INLINE Sums add_products(Sums sums, __m512i a, __m512i b) {
    __asm__ volatile("vpdpwssd %1, %2, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

TARGET INLINE Sums add_repeated(Sums sums, __m512i a, float lane) {
    return add_products(sums, a, _mm512_castps_si512(_mm512_set1_ps(lane)));
}

TARGET INLINE void store_operands(Operand *out, __m512 x) {
    _mm256_storeu_si256((__m256i *)out, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(x)));
}
