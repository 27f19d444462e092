/* Convolutions, a tap at a time. */
#include "int16.h"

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

TARGET static void multiply_taps(const void *job, int part) {
    const Convolving *j = job;
    int start = part / j->strips * TASK_TIMES, end = smaller(j->times, start + TASK_TIMES);
    int from = part % j->strips * STRIP, to = smaller(from + STRIP, j->conv->outputs);
    for (int first = from; first < to; first += PIECE) {
        int t = start;
        for (int stop = end - (end - start) % (2 * TILE); t < stop; t += TILE) tile(j, first, t, TILE);
        for (; t + 4 <= end; t += 4) tile(j, first, t, 4);
        for (; t < end; t++) tile(j, first, t, 1);
    }
}
