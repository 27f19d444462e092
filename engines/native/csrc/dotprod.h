/* A tile of up to three rows, by NEON's dot product. Include this after defining TARGET. */
#include "split.h"

#define DOT(quad) __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[" #quad "]" : "+w"(sums) : "w"(weights), "w"(x))

/* By one of the four quads in `x`. Given intrinsics, compilers move the sums from register to register. */
TARGET INLINE int32x4_t add_dots(int32x4_t sums, int8x16_t weights, int8x16_t x, const int quad) {
    if (quad == 0) DOT(0);
    if (quad == 1) DOT(1);
    if (quad == 2) DOT(2);
    if (quad == 3) DOT(3);
    return sums;
}

/* A load leaves the vector pipes to the products. */
TARGET INLINE int32x4_t loaded_zeros(void) {
    static const volatile int32x4_t zeros;
    return zeros;
}

TARGET INLINE void tile(const int8_t *values, const uint16_t *scales, int groups, const Quantised *slots, const int count,
                        Ahead ahead, float *y) {
    const Split *x = (const Split *)slots;
    float32x4_t totals[3][PARTS] = {{{0}}};
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        int32x4_t sums[3][PARTS];
        UNROLLED for (int i = 0; i < count * PARTS; i++) sums[i / PARTS][i % PARTS] = loaded_zeros();
        int8x16_t inputs[3] = {{0}};
        UNROLLED for (int term = HIGH; term <= LOW; term++)
            UNROLLED for (int at = 0; at < GROUP; at += 4) {
                LOAD_NO_EARLIER;
                if (term == HIGH) fetch(&ahead);
                UNROLLED for (int r = 0; r < count; r++)
                    if (at % 16 == 0) inputs[r] = vld1q_s8(x[r * groups].bytes[term] + at);
                UNROLLED for (int part = 0; part < PARTS; part++) {
                    int8x16_t weights = vld1q_s8(values + at * PANEL + 16 * part);
                    UNROLLED for (int r = 0; r < count; r++) {
                        if (term == LOW && !at) sums[r][part] = vshlq_n_s32(sums[r][part], 8);
                        sums[r][part] = add_dots(sums[r][part], weights, inputs[r], at % 16 / 4);
                    }
                }
            }
        UNROLLED for (int part = 0; part < PARTS; part++) {
            float32x4_t scale = from_bfloat16(vld1_u16(scales + 4 * part));
            UNROLLED for (int r = 0; r < count; r++)
                totals[r][part] = add_group(totals[r][part], sums[r][part], scale * x[r * groups].scale);
        }
    }
    UNROLLED for (int i = 0; i < count * PARTS; i++) vst1q_f32(y + 4 * i, totals[i / PARTS][i % PARTS]);
}
