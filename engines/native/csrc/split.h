/* What ARM's three products share, so that they give the same bits. Include this after defining TARGET.
 *
 * An activation is 256 * high + low, in two signed bytes. The high bytes' sum is shifted up, and the low ones' is added
 * to it, so a group is turned into floats only once. */
#include <arm_neon.h>

#include "rows.h"

#define PARTS (PANEL / 4) /* vectors of results */
#define UNROLLED _Pragma("GCC unroll 16")

enum { HIGH, LOW };

typedef struct __attribute__((may_alias)) {
    int8_t bytes[2][GROUP];
    float scale, unused[3];
} Split;
_Static_assert(sizeof(Split) == 2 * sizeof(Quantised), "a split group takes the room of two terms");

TARGET static void split(const float *x, int n, int terms, Quantised *slots) {
    for (Split *out = (Split *)slots; n > 0; n -= GROUP, x += GROUP, out++) {
        float group[GROUP] = {0};
        if (n >= GROUP) memcpy(group, x, sizeof group);
        else memcpy(group, x, n * sizeof *x);
        float scale = out->scale = largest_of(group) / (127 * 257), inverse = scale > 1e-30f ? 1 / scale : 0;
        for (int i = 0; i < GROUP; i += 8) {
            int32x4_t first = vcvtnq_s32_f32(vld1q_f32(group + i) * inverse);
            int32x4_t second = vcvtnq_s32_f32(vld1q_f32(group + i + 4) * inverse);
            int16x8_t whole = vmovn_high_s32(vmovn_s32(first), second);
            vst1_s8(out->bytes[HIGH] + i, vrshrn_n_s16(whole, 8));
            vst1_s8(out->bytes[LOW] + i, vmovn_s16(whole));
        }
    }
}

TARGET INLINE float32x4_t from_bfloat16(uint16x4_t bits) { return vreinterpretq_f32_u32(vshll_n_u16(bits, 16)); }

/* Add one group's sums, under the product of the two sides' scales. */
TARGET INLINE float32x4_t add_group(float32x4_t totals, int32x4_t sums, float32x4_t scales) {
    return vfmaq_f32(totals, vcvtq_f32_s32(sums), scales);
}

/* Compilers would otherwise load all of a group's weights first, and spill the sums to make room. */
#define LOAD_NO_EARLIER __asm__ volatile("" ::: "memory")
