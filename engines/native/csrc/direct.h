/* Convolutions, a tap at a time. */
#include "int16.h"

#define FEW_WEIGHTS 4096 /* for the stack */

TARGET static void stage_times(const void *job, int part) {
    const Convolving *j = job;
    float scratch[j->width];
    for (int t = part * j->task_rows; t < smaller(j->rows, (part + 1) * j->task_rows); t++)
        stage_row(j, activated(j, t, scratch), t);
}

TARGET INLINE void tile(const Convolving *j, const int16_t *w, int first, int t, const int count) {
    const Convolution *c = j->conv;
    Floats totals[TILE][2];
    for (int r = 0; r < count; r++) expect(j, t + TILE + r, first);
    multiply_rows(j, w, t, count, 0, totals);
    for (int tap = 1; tap < c->taps; tap++)
        multiply_rows(j, w + tap * matrix_pitch(j), t + tap * c->dilation, count, 1, totals);
    finish(j, t, 1, count, first, totals[0], 2);
}

/* A layer that makes the sound has one output, so its vectors lie along the inputs instead. */
TARGET INLINE void one_output(const Convolving *j, int start, int end) {
    const Convolution *c = j->conv;
    Operand w[c->taps][j->depth];
    for (int tap = 0; tap < c->taps; tap++)
        for (int i = 0; i < j->depth; i++) w[tap][i] = weights_of(j, 0, c->taps, tap)[i / 2 * 2 * STRIP + i % 2];
    for (int t = start; t < end; t++) {
        Floats total = {0};
        for (int tap = 0; tap < c->taps; tap++) {
            const int16_t *row = j->staged + (size_t)(t + tap * c->dilation) * (j->width + 2);
            Sums sums = {0};
            for (int i = 0; i < j->depth; i += DEPTH * VECTOR)
                sums = add_products(sums, *(const Operands *)(w[tap] + i), *(const Operands *)((const Operand *)row + i));
            total += as_floats(sums) * (UNPACKS ? 1 : from_bits(word_at(row + j->width)));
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
    if (c->outputs == 1 && !c->is_float && c->inputs % (DEPTH * VECTOR) == 0 && c->taps * c->inputs <= FEW_WEIGHTS) {
        one_output(j, start, end);
        return;
    }
    int from = part % j->strips * STRIP, to = smaller(from + STRIP, c->outputs);
    Floats scratch[scratch_size(j, c->taps)];
    for (int first = from; first < to; first += PIECE) {
        const int16_t *w = ready(j, weights_of(j, first, c->taps, 0), c->taps, scratch);
        int t = start;
        for (int stop = end - (end - start) % 12; t < stop; t += TILE) tile(j, w, first, t, TILE);
        for (; t + 4 <= end; t += 4) tile(j, w, first, t, 4);
        for (; t < end; t++) tile(j, w, first, t, 1);
    }
}
