/* Convolutions, a tap at a time. */
#include "int16.h"

#define FEW_WEIGHTS 4096 /* for the stack */

TARGET static void stage_times(const void *job, int part) {
    const Convolving *j = job;
    float scratch[j->width];
    for (int t = part * j->task_rows; t < smaller(j->rows, (part + 1) * j->task_rows); t++)
        stage_row(j, activated(j, t, scratch), t);
}

TARGET INLINE void tile(const Convolving *j, int first, int t, const int count) {
    const Convolution *c = j->conv;
    Floats totals[TILE][2];
    for (int r = 0; r < count; r++) expect(j, t + TILE + r, first);
    multiply_rows(j, weights_of(j, first, c->taps, 0), t, count, 0, totals);
    for (int tap = 1; tap < c->taps; tap++)
        multiply_rows(j, weights_of(j, first, c->taps, tap), t + tap * c->dilation, count, 1, totals);
    finish(j, t, 1, count, first, totals[0], 2);
}

/* A layer that makes the sound has one output, so its vectors lie along the inputs instead. */
TARGET INLINE void one_output(const Convolving *j, int start, int end) {
    const Convolution *c = j->conv;
    int16_t w[c->taps][j->width];
    for (int tap = 0; tap < c->taps; tap++)
        for (int i = 0; i < j->width; i += 2) memcpy(w[tap] + i, weights_of(j, 0, c->taps, tap) + i * STRIP, 4);
    for (int t = start; t < end; t++) {
        Floats total = {0};
        for (int tap = 0; tap < c->taps; tap++) {
            const int16_t *x = j->staged + (size_t)(t + tap * c->dilation) * (j->width + 2);
            Sums sums = {0};
            for (int i = 0; i < j->width; i += 2 * VECTOR)
                sums = add_pairs(sums, *(const Pairs *)(w[tap] + i), *(const Pairs *)(x + i));
            total += INTRINSIC(cvtepi32_ps)((Pairs)sums) * from_bits(word_at(x + j->width));
        }
        float sum = 0;
        for (int i = 0; i < VECTOR; i++) sum += total[i];
        j->y[t] = sum * c->scales[0] + (c->bias ? c->bias[0] : 0) + (j->residual ? j->residual[t] : 0);
    }
}

TARGET static void multiply_taps(const void *job, int part) {
    const Convolving *j = job;
    int start = part / j->strips * TASK_TIMES, end = smaller(j->times, start + TASK_TIMES);
    const Convolution *c = j->conv;
    if (c->outputs == 1 && !c->is_float && j->width % (2 * VECTOR) == 0 && c->taps * j->width <= FEW_WEIGHTS) {
        one_output(j, start, end);
        return;
    }
    int from = part % j->strips * STRIP, to = smaller(from + STRIP, c->outputs);
    for (int first = from; first < to; first += PIECE) {
        int t = start;
        for (int stop = end - (end - start) % (2 * TILE); t < stop; t += TILE) tile(j, first, t, TILE);
        for (; t + 4 <= end; t += 4) tile(j, first, t, 4);
        for (; t < end; t++) tile(j, first, t, 1);
    }
}
