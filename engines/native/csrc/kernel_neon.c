/* NEON alone, as on a Raspberry Pi 4. Two products of bytes fit 16 bits, and are then added in pairs. */
#ifdef __aarch64__
#define TARGET
#include "split.h"

static int supported(void) { return 1; }

INLINE int8x16_t repeat_four(const int8_t *bytes) { return vreinterpretq_s8_s32(vdupq_n_s32(word_at(bytes))); }

/* sums[2] gain a * first + b * second, two lanes for each row of weights. Compilers add needless moves to intrinsics. */
INLINE void add_products(int32x4_t *sums, int8x16_t a, int8x16_t first, int8x16_t b, int8x16_t second) {
    int16x8_t lower, upper;
    __asm__ volatile("smull %2.8h, %4.8b, %5.8b\n\t"
                     "smull2 %3.8h, %4.16b, %5.16b\n\t"
                     "smlal %2.8h, %6.8b, %7.8b\n\t"
                     "smlal2 %3.8h, %6.16b, %7.16b\n\t"
                     "sadalp %0.4s, %2.8h\n\t"
                     "sadalp %1.4s, %3.8h"
                     : "+w"(sums[0]), "+w"(sums[1]), "=&w"(lower), "=&w"(upper)
                     : "w"(a), "w"(first), "w"(b), "w"(second));
}

INLINE void tile(const int8_t *values, const uint16_t *scales, int groups, const Quantised *slots, const int count,
                 Ahead ahead, float *y) {
    const Split *x = (const Split *)slots;
    float32x4_t totals[2][PARTS] = {{{0}}};
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        int32x4_t sums[2][PARTS][2] = {{{{0}}}};
        UNROLLED for (int term = HIGH; term <= LOW; term++)
            UNROLLED for (int at = 0; at < GROUP; at += 8) {
                int8x16_t firsts[2], seconds[2];
                fetch(&ahead);
                UNROLLED for (int r = 0; r < count; r++) {
                    firsts[r] = repeat_four(x[r * groups].bytes[term] + at);
                    seconds[r] = repeat_four(x[r * groups].bytes[term] + at + 4);
                }
                UNROLLED for (int part = 0; part < PARTS; part++) {
                    LOAD_NO_EARLIER;
                    int8x16_t a = vld1q_s8(values + at * PANEL + 16 * part), b = vld1q_s8(values + (at + 4) * PANEL + 16 * part);
                    UNROLLED for (int r = 0; r < count; r++) {
                        int32x4_t *own = sums[r][part];
                        if (term == LOW && !at) own[0] = vshlq_n_s32(own[0], 8), own[1] = vshlq_n_s32(own[1], 8);
                        add_products(own, a, firsts[r], b, seconds[r]);
                    }
                }
            }
        UNROLLED for (int part = 0; part < PARTS; part++) {
            float32x4_t scale = from_bfloat16(vld1_u16(scales + 4 * part));
            UNROLLED for (int r = 0; r < count; r++) {
                int32x4_t sum = vpaddq_s32(sums[r][part][0], sums[r][part][1]);
                totals[r][part] = add_group(totals[r][part], sum, scale * x[r * groups].scale);
            }
        }
    }
    UNROLLED for (int i = 0; i < count * PARTS; i++) vst1q_f32(y + 4 * i, totals[i / PARTS][i % PARTS]);
}

PANEL_FROM_TILES(2, 2)
const Kernel neon_kernel = {"neon", supported, 1, panel, split, normalise, activate, attend, .convolvers = &neon_convolvers};
#endif
