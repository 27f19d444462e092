/* Work on single rows, in plain C that vectorises. Each kernel includes this under its own TARGET. */
#include <math.h>

#include "floats.h"

#define LANES 16
#define SPAN 64 /* positions scored at a time */

/* In size. NaN is the largest, so it ends up in the scale and is not hidden. */
TARGET INLINE float largest_of(const float *group) {
    int32_t largest = 0;
    for (int i = 0; i < GROUP; i++) {
        int32_t magnitude = word_at(group + i) & 0x7fffffff;
        largest = magnitude > largest ? magnitude : largest;
    }
    return from_bits(largest);
}

/* Round a group, and leave in it what was lost. */
TARGET INLINE void round_group(float *restrict group, Quantised *restrict out) {
    int32_t sum = 0;
    float scale = largest_of(group) / 127, inverse = scale > 1e-30f ? 1 / scale : 0;
    for (int i = 0; i < GROUP; i++) {
        int32_t value = (int8_t)word_at(&(float){group[i] * inverse + 12582912.0f});
        out->values[i] = value;
        group[i] -= value * scale;
        sum += value;
    }
    out->scale = scale;
    out->offset = -128 * sum;
}

/* x[n] to out[terms][groups_of(n)]. */
TARGET static inline void quantise(const float *x, int n, int terms, Quantised *out) {
    for (int groups = groups_of(n); n > 0; n -= GROUP, x += GROUP, out++) {
        float group[GROUP] = {0};
        if (n >= GROUP) memcpy(group, x, sizeof group);
        else memcpy(group, x, n * sizeof *x);
        for (int term = 0; term < terms; term++) round_group(group, out + term * groups);
    }
}

/* LayerNorm, or RMSNorm if there is no bias. `out` may be `x`. */
TARGET static void normalise(const float *x, int n, const float *weight, const float *bias, float eps, float *out) {
    float mean = 0;
    if (bias) {
        float lanes[LANES] = {0};
        int i = 0;
        for (; i + LANES <= n; i += LANES)
            for (int j = 0; j < LANES; j++) lanes[j] += x[i + j];
        for (; i < n; i++) mean += x[i];
        for (int j = 0; j < LANES; j++) mean += lanes[j];
        mean /= n;
    }
    for (int i = 0; i < n; i++) out[i] = x[i] - mean;
    float scale = 1 / sqrtf(dot(out, out, n) / n + eps);
    for (int i = 0; i < n; i++) out[i] *= scale * weight[i];
    if (bias)
        for (int i = 0; i < n; i++) out[i] += bias[i];
}

/* In place on x[n]. SWIGLU reads its gate there, and its other input from x[n..2n). */
TARGET static void activate(float *x, int n, Activation kind) {
    const float *other = x + n; /* x[n + i] would not vectorise under -fwrapv */
    if (kind == SWIGLU)
        for (int i = 0; i < n; i++) x[i] = x[i] * other[i] / (1 + exponential(-x[i]));
    else if (kind == GELU_EXACT)
        for (int i = 0; i < n; i++) x[i] = gelu(x[i]);
    else
        for (int i = 0; i < n; i++) x[i] = tanh_gelu(x[i]);
}

/* One head: q[dim] against keys and values [length][dim], with the softmax kept up as it goes. */
TARGET static void attend(const float *q, const float *keys, const float *values, int length, int dim,
                          float *restrict out) {
    float scale = 1 / sqrtf(dim), top = -INFINITY, total = 0, scores[SPAN];
    memset(out, 0, dim * sizeof *out);
    for (; length > 0; length -= SPAN, keys += SPAN * dim, values += SPAN * dim) {
        int count = smaller(length, SPAN), i = 0;
        float before = top;
        for (int t = 0; t < count; t++) {
            scores[t] = dot(q, keys + t * dim, dim) * scale;
            top = scores[t] > top ? scores[t] : top;
        }
        for (int t = 0; t < count; t++) scores[t] = exponential(scores[t] - top);
        float fade = exponential(before - top);
        total *= fade;
        for (int t = 0; t < count; t++) total += scores[t];
        for (; i + 32 <= dim; i += 32) {
            Short sums[32 / SHORT];
            for (int j = 0; j < 32 / SHORT; j++) sums[j] = ((Short *)(out + i))[j] * fade;
            for (int t = 0; t < count; t++)
                for (int j = 0; j < 32 / SHORT; j++) sums[j] += ((const Short *)(values + t * dim + i))[j] * scores[t];
            for (int j = 0; j < 32 / SHORT; j++) ((Short *)(out + i))[j] = sums[j];
        }
        for (; i < dim; i++) {
            out[i] *= fade;
            for (int t = 0; t < count; t++) out[i] += values[t * dim + i] * scores[t];
        }
    }
    for (int i = 0; i < dim; i++) out[i] /= total;
}
