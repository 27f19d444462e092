/* What NEON's convolutions are written in. int16.h says what each name must be.
 *
 * NEON's int16 product is never faster than its float32 one, and on a Cortex-A76 or a Neoverse it is half as fast. So the
 * weights stay int16 in memory, and are multiplied as floats. */
#include <arm_neon.h>

#include "kernels.h"

#define TARGET
#define VECTOR 4
#define TILE 12
#define DEPTH 1

typedef float Floats __attribute__((vector_size(16), aligned(4), may_alias));
typedef float Operand __attribute__((may_alias));
typedef Floats Operands, Sums;

/* Given intrinsics, compilers copy `b` to every lane first, which takes a turn from the products. */
INLINE Floats fused_by(Floats a, float b, Floats c) {
    __asm__ volatile("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(c) : "w"(a), "w"(b));
    return c;
}

INLINE Floats fused(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
INLINE Floats maximum(Floats a, Floats b) { return vmaxq_f32(a, b); }
INLINE Sums add_products(Sums sums, Operands a, Operands b) { return fused(a, b, sums); }
INLINE Sums add_repeated(Sums sums, Operands a, float lane) { return fused_by(a, lane, sums); }
INLINE void store_operands(Operand *out, Floats x) { *(Floats *)out = x; }
