/* Convolutions by Winograd's method: RUN outputs take one matrix product for each point, not for each
 * output and tap. winograd.py has the maths. A run's outputs lie a dilation apart, so they share their inputs. */
#include "int16.h"

#define PIECES (STRIP / PIECE)

/* The time of a run's first output. Runs that follow on from each other are neighbours. */
INLINE int start_of(const Convolving *j, int run) {
    int dilation = j->conv->dilation, in_turn = j->rows / dilation;
    return run % in_turn * RUN * dilation + run / in_turn;
}

/* `width` columns of combine, which is 1 to 3. */
TARGET INLINE void combine_columns(const float *mix, const Floats *rows, int count, int size, const int width, Floats *out) {
    Floats sums[4][3] = {{{0}}};
#pragma GCC unroll 2
    for (int n = 0; n < count; n++, rows += size)
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            float share = mix[(size_t)k * count + n];
#pragma GCC unroll 3
            for (int v = 0; v < width; v++) sums[k][v] = fused_by(rows[v], share, sums[k][v]);
        }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
#pragma GCC unroll 3
        for (int v = 0; v < width; v++) out[(size_t)k * size + v] = sums[k][v];
}

/* out[4][size], each a sum of rows[count][size] under its own row of `mix`. `size` counts Floatss. */
TARGET INLINE void combine(const float *mix, const Floats *rows, int count, int size, Floats *out) {
    int i = 0;
    for (; size - i > 4 || size - i == 3; i += 3) combine_columns(mix, rows + i, count, size, 3, out + i);
    for (; i + 2 <= size; i += 2) combine_columns(mix, rows + i, count, size, 2, out + i);
    if (i < size) combine_columns(mix, rows + i, count, size, 1, out + i);
}

/* As stage_row, for `count` of rows[4][size], which are zero past the inputs. Their lengths are found side by side. */
TARGET INLINE void stage_four(const Convolving *j, const Floats *rows, int size, int count, size_t at) {
    if (has_float_rows(j) || j->conv->inputs % VECTOR) {
        for (int k = 0; k < count; k++) stage_row(j, (const float *)(rows + k * size), at + (size_t)k * j->rows);
        return;
    }
    Floats squares[4] = {{0}};
    for (size_t i = 0; i < (size_t)size; i++)
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) squares[k] = fused(rows[k * size + i], rows[k * size + i], squares[k]);
    float scales[4], inverses[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        typedef float Four __attribute__((vector_size(16), aligned(4), may_alias));
        Four sum = ((Four *)(squares + k))[0];
        for (int i = 1; i < VECTOR / 4; i++) sum += ((Four *)(squares + k))[i];
        scales[k] = sqrtf((sum[0] + sum[2]) + (sum[1] + sum[3])) * (1.f / 32767);
        inverses[k] = scales[k] > 1e-22f ? 1 / scales[k] : 0;
    }
    const size_t pitch = j->width + 2, step = pitch * j->rows;
    int16_t *row = j->staged + at * pitch;
    for (int k = 0; k < count; k++, rows += size, row += step) {
#pragma GCC unroll 4
        for (size_t i = 0; i < (size_t)size; i++) store_operands((Operand *)row + i * VECTOR, rows[i] * inverses[k]);
        memcpy(row + pitch - 2, scales + k, sizeof *scales);
    }
}

TARGET static void stage_runs(const void *job, int part) {
    const Convolving *j = job;
    const Convolution *c = j->conv;
    int size = (c->inputs + VECTOR - 1) / VECTOR, span = RUN + c->taps - 1, first = part * j->task_rows;
    _Alignas(64) Floats window[span][size], spread[4][size];
    memset(window, 0, sizeof window);
    for (int run = first; run < smaller(j->rows, first + j->task_rows); run++) {
        int t = start_of(j, run), kept = run > first && t >= c->dilation ? c->taps - 1 : 0;
        memmove(window, window + RUN, kept * sizeof *window);
        for (int n = kept; n < span; n++) {
            const float *x = activated(j, t + n * c->dilation, (float *)window[n]);
            if (x != (float *)window[n]) memcpy(window[n], x, c->inputs * sizeof *x);
        }
        for (int point = 0; point < c->points; point += 4) {
            combine(c->spread + point * span, window[0], span, size, spread[0]);
            stage_four(j, spread[0], size, smaller(4, c->points - point), (size_t)point * j->rows + run);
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
