/* Convolutions by Winograd's method: RUN outputs take one matrix product for each point, not for each
 * output and tap. winograd.py has the maths. A run's outputs lie a dilation apart, so they share their inputs. */
#include "int16.h"

#define PIECES (STRIP / PIECE)

/* The time of a run's first output. Runs that follow on from each other are neighbours. */
INLINE int start_of(const Convolving *j, int run) {
    int dilation = j->conv->dilation, in_turn = j->rows / dilation;
    return run % in_turn * RUN * dilation + run / in_turn;
}

/* out[4][size], each a sum of rows[count][size] under its own row of `mix`. `size` counts Floatss, and is a multiple of 3. */
TARGET INLINE void combine(const float *mix, const Floats *rows, int count, int size, Floats *out) {
    for (int i = 0; i < size; i += 3) {
        Floats sums[4][3] = {{{0}}};
        for (int n = 0; n < count; n++)
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                float share = mix[k * count + n];
#pragma GCC unroll 3
                for (int v = 0; v < 3; v++) sums[k][v] = fused_by(rows[n * size + i + v], share, sums[k][v]);
            }
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
#pragma GCC unroll 3
            for (int v = 0; v < 3; v++) out[k * size + i + v] = sums[k][v];
    }
}

TARGET static void stage_runs(const void *job, int part) {
    const Convolving *j = job;
    const Convolution *c = j->conv;
    int size = (c->inputs + 3 * VECTOR - 1) / (3 * VECTOR) * 3, span = RUN + c->taps - 1, first = part * j->task_rows;
    _Alignas(64) Floats window[span][size], spread[4][size];
    memset(window, 0, sizeof window);
    for (int run = first; run < smaller(j->rows, first + j->task_rows); run++) {
        int t = start_of(j, run), kept = run > first && t >= c->dilation ? c->taps - 1 : 0;
        memmove(window, window + RUN, kept * sizeof *window);
        for (int n = kept; n < span; n++) {
            const float *x = activated(j, t + n * c->dilation, (float *)window[n]);
            if (x != (float *)window[n]) memcpy(window[n], x, c->inputs * sizeof *x);
        }
        for (int point = 0; point < c->points; point++) {
            if (point % 4 == 0) combine(c->spread + point * span, window[0], span, size, spread[0]);
            stage_row(j, (float *)spread[point % 4], (size_t)point * j->rows + run);
        }
    }
}

TARGET static void multiply_points(const void *job, int part) {
    const Convolving *j = job;
    const Convolution *c = j->conv;
    int start = part / j->strips * TASK_RUNS, count = smaller(TASK_RUNS, j->rows - start), first = part % j->strips * STRIP;
    int tiles = (count + TILE - 1) / TILE, size = PIECES * TILE * 2, times[TASK_RUNS];
    for (int r = 0; r < count; r++) times[r] = start_of(j, start + r);
    _Alignas(64) Floats products[tiles][c->points][PIECES][TILE][2], gathered[RUN][PIECES][TILE][2];
    if (count % TILE) memset(products[tiles - 1], 0, sizeof *products);
    Floats scratch[scratch_size(j, 1)];
    for (int point = 0; point < c->points; point++)
        for (int piece = 0; piece < PIECES; piece++) {
            const int16_t *w = ready(j, weights_of(j, first + PIECE * piece, c->points, point), 1, scratch);
            for (int r = 0; r < count;) {
                size_t at = (size_t)point * j->rows + start + r;
                Floats(*totals)[2] = products[r / TILE][point][piece] + r % TILE;
                for (int i = r; point < RUN && i < smaller(count, r + TILE); i++)
                    expect(j, times[i] + point * c->dilation, first + PIECE * piece);
                if (r + TILE <= count) multiply_rows(j, w, at, TILE, 0, totals), r += TILE;
                else if (r + 6 <= count) multiply_rows(j, w, at, 6, 0, totals), r += 6;
                else if (r + 3 <= count) multiply_rows(j, w, at, 3, 0, totals), r += 3;
                else if (r + 2 <= count) multiply_rows(j, w, at, 2, 0, totals), r += 2;
                else multiply_rows(j, w, at, 1, 0, totals), r++;
            }
        }
    for (int r = 0; r < count; r++) {
        for (int m = 0; m < RUN && r % TILE == 0; m += 4)
            combine(c->gather + m * c->points, (Floats *)products[r / TILE], c->points, size, (Floats *)gathered[m]);
        for (int piece = 0; piece < PIECES; piece++)
            finish(j, times[r], c->dilation, RUN, first + PIECE * piece, gathered[0][piece][r % TILE], size);
    }
}
