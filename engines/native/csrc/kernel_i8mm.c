/* NEON with the matrix product, as on an M2: two rows of activations times two of weights, eight columns at a time. */
#ifdef __aarch64__
#ifdef __clang__
#define TARGET __attribute__((target("dotprod,i8mm")))
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod+i8mm")))
#endif
#include "arm.h"
#include "dotprod.h"

#define MOST_PAIRS 4

/* One term of a group of two rows. The high term takes the first row's place, and the low one the second's. */
typedef struct __attribute__((may_alias)) {
    int8_t bytes[GROUP / 8][2][8];
    float scales[4]; /* the first row's twice, and then the second's */
} Paired;

static int supported(void) { return has_dotprod() && has_i8mm(); }

static void pair_rows(Quantised *slots, int count, int groups) {
    for (Split *x = (Split *)slots; count > 1; count -= 2, x += groups)
        for (int g = 0; g < groups; g++, x++) {
            const Split rows[2] = {x[0], x[groups]};
            for (int term = HIGH; term <= LOW; term++) {
                Paired *out = (Paired *)(x + term * groups);
                for (int i = 0; i < GROUP / 4; i++) memcpy(out->bytes[i / 2][i % 2], rows[i % 2].bytes[term] + i / 2 * 8, 8);
                for (int i = 0; i < 4; i++) out->scales[i] = rows[i / 2].scale;
            }
        }
}

/* Four rows of a panel times some pairs of rows. */
TARGET INLINE void multiply_part(const int8_t *values, const uint16_t *scales, int groups, const Paired *x, const int pairs,
                                 Ahead ahead, float *y) {
    float32x4_t totals[MOST_PAIRS][2] = {{{0}}};
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        int8x16_t weights[GROUP / 8][2];
        int32x4_t sums[MOST_PAIRS][2];
        UNROLLED for (int p = 0; p < pairs; p++) sums[p][0] = loaded_zeros(), sums[p][1] = loaded_zeros();
        UNROLLED for (int line = 0; line < BLOCK / PARTS; line += 64) __builtin_prefetch(ahead.at + line, 0, 2);
        ahead.at += BLOCK / PARTS;
        UNROLLED for (int i = 0; i < GROUP / 8; i++) {
            int32x4_t a = vreinterpretq_s32_s8(vld1q_s8(values + 8 * i * PANEL));
            int32x4_t b = vreinterpretq_s32_s8(vld1q_s8(values + (8 * i + 4) * PANEL));
            weights[i][0] = vreinterpretq_s8_s32(vzip1q_s32(a, b));
            weights[i][1] = vreinterpretq_s8_s32(vzip2q_s32(a, b));
        }
        UNROLLED for (int term = HIGH; term <= LOW; term++)
            UNROLLED for (int i = 0; i < GROUP / 8; i++) {
                LOAD_NO_EARLIER;
                UNROLLED for (int p = 0; p < pairs; p++) {
                    int8x16_t inputs = vld1q_s8((const int8_t *)x[(2 * p + term) * groups].bytes[i]);
                    UNROLLED for (int half = 0; half < 2; half++) {
                        if (term == LOW && !i) sums[p][half] = vshlq_n_s32(sums[p][half], 8);
                        __asm__ volatile("smmla %0.4s, %1.16b, %2.16b" : "+w"(sums[p][half]) : "w"(inputs), "w"(weights[i][half]));
                    }
                }
            }
        UNROLLED for (int half = 0; half < 2; half++) {
            float32x4_t scale = from_bfloat16(vreinterpret_u16_s32(vdup_n_s32(word_at(scales + 2 * half))));
            UNROLLED for (int p = 0; p < pairs; p++)
                totals[p][half] = add_group(totals[p][half], sums[p][half], scale * vld1q_f32(x[2 * p * groups].scales));
        }
    }
    UNROLLED for (int p = 0; p < pairs; p++) {
        vst1q_f32(y + 2 * p * PANEL, vcombine_f32(vget_low_f32(totals[p][0]), vget_low_f32(totals[p][1])));
        vst1q_f32(y + (2 * p + 1) * PANEL, vcombine_f32(vget_high_f32(totals[p][0]), vget_high_f32(totals[p][1])));
    }
}

TARGET INLINE void tile_of_pairs(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, const int pairs,
                                 float *y) {
    for (int part = 0; part < PARTS; part++) {
        Ahead ahead = ahead_of(values, groups, part, PARTS);
        multiply_part(values + 16 * part, scales + 4 * part, groups, (const Paired *)x, pairs, ahead, y + 4 * part);
    }
}

TARGET static void panel(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, int count, float *y) {
    while (count > 1) {
        int pairs = smaller(MOST_PAIRS, count / 2);
        if (pairs == 4) tile_of_pairs(values, scales, groups, x, 4, y);
        if (pairs == 3) tile_of_pairs(values, scales, groups, x, 3, y);
        if (pairs == 2) tile_of_pairs(values, scales, groups, x, 2, y);
        if (pairs == 1) tile_of_pairs(values, scales, groups, x, 1, y);
        count -= 2 * pairs, x += 4 * pairs * groups, y += 2 * pairs * PANEL;
    }
    if (count) tile(values, scales, groups, x, 1, ahead_of(values, groups, 0, 1), y);
}

const Kernel i8mm_kernel = {"neon-i8mm", supported, 1, panel, split, normalise, activate, attend, .pair_rows = pair_rows,
                            .convolvers = &neon_convolvers};
#endif
