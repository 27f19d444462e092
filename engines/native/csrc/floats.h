/* Small functions of floats, written so that they vectorise. Include this after defining TARGET. */
#include "kernels.h"

/* To the nearest whole number, for |x| < 2^22. */
TARGET INLINE float nearest(float x) { return (x + 12582912.0f) - 12582912.0f; }

/* e^x, to about two parts in ten million. Wider limits would lead callers to slow subnormals. */
TARGET INLINE float exponential(float x) {
    x = x < -50.0f ? -50.0f : x;
    x = x > 50.0f ? 50.0f : x;
    float whole = nearest(x * 1.44269504f), r = x - whole * 0.693359375f + whole * 2.12194440e-4f;
    float series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
    return series * from_bits((uint32_t)word_at(&(float){whole + 12582912.0f + 127}) << 23);
}

/* The same for x <= 0, to four parts in a million, which is finer than int16. */
TARGET INLINE float coarse_exponential(float x) {
    x = (x < -25.0f ? -25.0f : x) * 1.44269504f;
    float shifted = x + (12582912.0f + 127), r = x - (shifted - (12582912.0f + 127));
    float series = 1 + r * (0.693124193f + r * (0.240240986f + r * (0.0559064247f + r * 0.00958285304f)));
    return series * from_bits((uint32_t)word_at(&shifted) << 23);
}

/* tanh(a) * sigmoid(b). */
TARGET INLINE float gated(float a, float b) {
    float decay = exponential(-2 * a);
    return (1 - decay) / ((1 + decay) * (1 + exponential(-b)));
}

/* The exact form, by Abramowitz and Stegun's formula 7.1.26 for erfc, which is within 1.5e-7. */
TARGET INLINE float gelu(float x) {
    float size = x < 0 ? -x : x, t = 1 / (1 + 0.231641883f * size);
    float series = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    return (x > 0 ? x : 0) - 0.5f * size * series * exponential(-0.5f * x * x);
}

TARGET INLINE float tanh_gelu(float x) { return x / (1 + exponential(-1.59576912f * x * (1 + 0.044715f * x * x))); }

/* sin(x)^2, whose period is pi. */
TARGET INLINE float sine_squared(float x) {
    float turns = nearest(x * 0.318309886f), r = x - turns * 3.140625f - turns * 9.67653590e-4f, s = r * r;
    float sine = r * (1 + s * (-1 / 6.f + s * (1 / 120.f + s * (-1 / 5040.f + s * (1 / 362880.f - s * 2.50521e-8f)))));
    return sine * sine;
}

#ifdef __aarch64__
#define SHORT 4 /* gcc keeps a vector in memory if it is wider than a register */
#else
#define SHORT 8
#endif
typedef float Short __attribute__((vector_size(4 * SHORT), aligned(4), may_alias));

TARGET INLINE float dot(const float *a, const float *b, int n) {
    Short sums[16 / SHORT] = {{0}};
    int i = 0;
    for (; i + 16 <= n; i += 16)
#pragma GCC unroll 4
        for (int j = 0; j < 16 / SHORT; j++) sums[j] += ((const Short *)(a + i))[j] * ((const Short *)(b + i))[j];
#if SHORT == 8
    Short all = sums[0] + sums[1];
    float sum = ((all[0] + all[4]) + (all[1] + all[5])) + ((all[2] + all[6]) + (all[3] + all[7]));
#else
    Short all = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    float sum = (all[0] + all[1]) + (all[2] + all[3]);
#endif
    for (; i < n; i++) sum += a[i] * b[i];
    return sum;
}
