/* Plain C: the kernel that runs anywhere, and that the others are tested against. */
#define TARGET
#include "rows.h"

static int supported(void) { return 1; }

static void panel(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, int count, float *y) {
    for (; count > 0; count--, y += PANEL) {
        memset(y, 0, PANEL * sizeof *y);
        for (int g = 0; g < groups; g++, x++) {
            int32_t sums[PANEL] = {0};
            for (int quad = 0; quad < GROUP; quad += 4)
                for (int row = 0; row < PANEL; row++)
                    for (int i = 0; i < 4; i++)
                        sums[row] += values[g * BLOCK + quad * PANEL + row * 4 + i] * x->values[quad + i];
            for (int row = 0; row < PANEL; row++)
                y[row] += sums[row] * (from_bits((uint32_t)scales[g * PANEL + row] << 16) * x->scale);
        }
    }
}

const Kernel plain_kernel = {"c", supported, 0, panel, quantise, normalise, activate, attend};
