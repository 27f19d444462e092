/* NEON with the dot-product extension. */
#ifdef __aarch64__
#include <arm_neon.h>

#if defined(__ARM_FEATURE_DOTPROD) /* as on every Apple processor */
#define TARGET
#elif defined(__clang__)
#define TARGET __attribute__((target("dotprod")))
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#include "rows.h"

#if defined(__linux__)
#include <sys/auxv.h>
static int supported(void) { return getauxval(AT_HWCAP) >> 20 & 1; /* HWCAP_ASIMDDP */ }
#elif defined(__ARM_FEATURE_DOTPROD)
static int supported(void) { return 1; }
#else
static int supported(void) { return 0; }
#endif

TARGET INLINE void tile(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, const int count,
                        float *y) {
    memset(y, 0, count * PANEL * sizeof *y);
    for (int g = 0; g < groups; g++, x++, values += BLOCK, scales += PANEL) {
        int32x4_t sums[4][4] = {{{0}}};
        for (int quad = 0; quad < GROUP; quad += 4) {
            __builtin_prefetch(values + quad * PANEL + PREFETCH, 0, 2);
            for (int r = 0; r < count; r++) {
                int8x16_t a = vreinterpretq_s8_s32(vdupq_n_s32(word_at(x[r * groups].values + quad)));
                for (int part = 0; part < 4; part++)
                    sums[r][part] = vdotq_s32(sums[r][part], vld1q_s8(values + quad * PANEL + part * 16), a);
            }
        }
        for (int part = 0; part < 4; part++) {
            float32x4_t scale = vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(scales + part * 4), 16));
            for (int r = 0; r < count; r++) {
                float *out = y + r * PANEL + part * 4;
                float32x4_t both = vmulq_n_f32(scale, x[r * groups].scale);
                vst1q_f32(out, vfmaq_f32(vld1q_f32(out), vcvtq_f32_s32(sums[r][part]), both));
            }
        }
    }
}

PANEL_FROM_TILES(4, 1)
const Kernel neon_kernel = KERNEL("neon-dotprod");
#endif
