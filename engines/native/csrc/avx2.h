/* What the AVX2 matrix and convolution kernels share. int16.h says what each name must be. */
#include <immintrin.h>

#include "kernels.h"

#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR 8
#define TILE 6
#define DEPTH 2

typedef int16_t Operand;
typedef long long Operands __attribute__((vector_size(32), aligned(2), may_alias));
typedef int32_t Sums __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(32), aligned(4), may_alias));

TARGET INLINE Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
TARGET INLINE Floats fused_by(Floats a, float b, Floats c) { return fused(a, _mm256_set1_ps(b), c); }
TARGET INLINE Floats maximum(Floats a, Floats b) { return _mm256_max_ps(a, b); }

/* Given intrinsics, compilers reorder these sums and spill them. */
TARGET INLINE Sums add_products(Sums sums, __m256i a, __m256i b) {
    __m256i products;
    __asm__ volatile("vpmaddwd %2, %3, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=x"(products) : "x"(a), "x"(b));
    return sums;
}

TARGET INLINE Sums add_repeated(Sums sums, __m256i a, float lane) {
    return add_products(sums, a, _mm256_castps_si256(_mm256_set1_ps(lane)));
}

TARGET INLINE void store_operands(Operand *out, __m256 x) {
    __m256i whole = _mm256_cvtps_epi32(x);
    _mm_storeu_si128((__m128i *)out, _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
}
