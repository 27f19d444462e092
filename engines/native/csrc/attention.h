/* Attention from every position to every other. Each vector of a dot product is scaled as in int16.h:
 * queries and keys by their rows, shares by their rows, and values by their columns. */
#include <stdlib.h>

#include "int16.h"

/* To a length of 32767, and the scale that undoes it. `n` is a multiple of VECTOR. */
TARGET INLINE float round_row(const float *x, int n, Operand *out) {
    float scale = sqrtf(dot(x, x, n)) * (1.f / 32767), inverse = scale > 1e-22f ? 1 / scale : 0;
    for (int i = 0; i < n; i += VECTOR) store_operands(out + i, *(const Floats *)(x + i) * inverse);
    return scale;
}

/* A head's rows lie pages apart, where the processor does not look ahead by itself. */
INLINE void fetch_row(const float *x, size_t dim) {
    for (size_t i = 0; i < dim; i += 16) __builtin_prefetch(x + i, 0, 2);
}

/* Keys as [pieces of keys][dim / DEPTH][PIECE][DEPTH], and values as [pieces of dim][padded / DEPTH][PIECE][DEPTH]. */
TARGET static void pack_head(const void *job, int head) {
    const Attending *j = job;
    const Attention *a = j->attention;
    const size_t dim = a->dim, padded = j->padded;
    Operand *keys = (Operand *)j->packed + head * 2 * padded * dim, *values = keys + padded * dim, row[dim];
    float *key_scales = j->scales + head * (padded + dim), *value_scales = key_scales + padded, inverses[dim];
    for (int t = 0; t < a->length; t++) {
        const float *value = a->values + (size_t)t * a->pitch + head * dim;
        fetch_row(value + TILE * (size_t)a->pitch, dim);
        fetch_row(a->keys + (size_t)(t + TILE) * a->pitch + head * dim, dim);
        key_scales[t] = a->scale * round_row(a->keys + (size_t)t * a->pitch + head * dim, dim, row);
        for (size_t i = 0; i < dim; i += DEPTH) memcpy(keys + (t / PIECE * dim + i) * PIECE + t % PIECE * DEPTH, row + i, 4);
        for (size_t i = 0; i < dim; i++) value_scales[i] += value[i] * value[i];
    }
    for (size_t i = 0; i < dim; i++) {
        value_scales[i] = sqrtf(value_scales[i]) * (1.f / 32767);
        inverses[i] = value_scales[i] > 1e-22f ? 1 / value_scales[i] : 0;
    }
    for (int t = 0; t < a->length; t++) {
        const float *value = a->values + (size_t)t * a->pitch + head * dim;
        fetch_row(value + TILE * (size_t)a->pitch, dim);
        for (size_t i = 0; i < dim; i += VECTOR)
            store_operands(row + i, *(const Floats *)(value + i) * *(const Floats *)(inverses + i));
        for (size_t i = 0; i < dim; i++)
            values[(i / PIECE * padded + t / DEPTH * DEPTH) * PIECE + i % PIECE * DEPTH + t % DEPTH] = row[i];
    }
}

/* y[TILE][PIECE], `pitch` apart, from the rows x[TILE][n] and one packed piece. */
TARGET INLINE void multiply_piece(const Operand *x, const float *row_scales, int n, const Operand *w, const float *scales,
                                  float *y, size_t pitch) {
    Sums sums[TILE][2] = {{{0}}};
#pragma GCC unroll 2
    for (const Operand *end = x + n; x < end; x += DEPTH, w += DEPTH * PIECE) {
        Operands low = ((const Operands *)w)[0], high = ((const Operands *)w)[1];
#pragma GCC unroll 12
        for (int r = 0; r < TILE; r++) {
            float lane = *(const Float *)(x + (size_t)r * n);
            sums[r][0] = add_repeated(sums[r][0], low, lane);
            sums[r][1] = add_repeated(sums[r][1], high, lane);
        }
    }
#pragma GCC unroll 12
    for (int r = 0; r < TILE; r++)
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++)
            ((Floats *)(y + r * pitch))[half] =
                as_floats(sums[r][half]) * ((const Floats *)scales)[half] * row_scales[r];
}

/* The softmax of scores[length], as shares[padded] and their scale. */
TARGET INLINE float share_out(float *restrict scores, const float *bias, int length, int padded, Operand *shares) {
    for (int t = 0; bias && t < length; t++) scores[t] += bias[t];
    for (int t = length; t < padded; t++) scores[t] = -1e30f;
    Floats tops = *(Floats *)scores, totals = {0};
    for (int t = VECTOR; t < padded; t += VECTOR) tops = maximum(tops, *(Floats *)(scores + t));
    float top = tops[0], total = 0;
    for (int i = 1; i < VECTOR; i++) top = tops[i] > top ? tops[i] : top;
    for (int t = 0; t < padded; t++) scores[t] = coarse_exponential(scores[t] - top);
    for (int t = 0; t < padded; t += VECTOR) totals += *(Floats *)(scores + t);
    for (int i = 0; i < VECTOR; i++) total += totals[i];
    return round_row(scores, padded, shares) / total;
}

TARGET static void attend_queries(const void *job, int part) {
    const Attending *j = job;
    const Attention *a = j->attention;
    const int head = part / j->parts, first = part % j->parts * TASK_QUERIES, end = smaller(a->count, first + TASK_QUERIES);
    const size_t dim = a->dim, padded = j->padded;
    const Operand *keys = (Operand *)j->packed + head * 2 * padded * dim, *values = keys + padded * dim;
    const float *key_scales = j->scales + head * (padded + dim), *value_scales = key_scales + padded;
    float *scores = malloc(TILE * padded * (sizeof(float) + sizeof(Operand))), scales[TILE], mixed[TILE * dim];
    if (!scores) {
        *j->status = 1;
        return;
    }
    Operand *shares = (Operand *)(scores + TILE * padded), queries[TILE * dim];
    for (int t = first; t < end; t += TILE) {
        size_t rows[TILE]; /* the last query stands in for those past it */
        for (int r = 0; r < TILE; r++) {
            rows[r] = smaller(t + r, end - 1);
            fetch_row(a->queries + (rows[r] + TILE) * a->query_pitch + head * dim, dim);
            scales[r] = round_row(a->queries + rows[r] * a->query_pitch + head * dim, dim, queries + r * dim);
        }
        for (size_t at = 0; at < padded; at += PIECE)
            multiply_piece(queries, scales, dim, keys + at * dim, key_scales + at, scores + at, padded);
        for (int r = 0; r < TILE; r++) {
            const float *bias = a->bias ? a->bias + rows[r] * a->bias_pitch : NULL;
            scales[r] = share_out(scores + r * padded, bias, a->length, padded, shares + r * padded);
        }
        for (size_t at = 0; at < dim; at += PIECE)
            multiply_piece(shares, scales, padded, values + at * padded, value_scales + at, mixed + at, dim);
        for (int r = 0; r < TILE; r++) memcpy(j->y + (rows[r] * a->heads + head) * dim, mixed + r * dim, dim * sizeof *mixed);
    }
    free(scores);
}
