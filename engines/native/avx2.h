/* What the AVX2 matrix and convolution kernels share. */
#include <immintrin.h>

#include "kernels.h"

#define TARGET __attribute__((target("avx2,fma")))

typedef int32_t Sums __attribute__((vector_size(32)));

/* Add the products of eight pairs of int16 weights with one pair of activations. Given intrinsics, compilers
 * reorder these sums and spill them. */
TARGET INLINE Sums add_pairs(Sums sums, __m256i weights, __m256i pair) {
    __m256i products;
    __asm__ volatile("vpmaddwd %2, %3, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=x"(products) : "x"(weights), "x"(pair));
    return sums;
}
