/* Choosing a kernel, packing weights, and threaded matrix products. */
#include <math.h>
#include <stdlib.h>

#include "native.h"

#define TASK_BYTES 32768 /* of weights: long enough to stream, short enough to share evenly */
#define TASK_ROWS 32     /* of activations, to stay in cache beside a panel */

static const Kernel *const kernels[] = {
#if defined(__x86_64__)
    &vnni_kernel, &avx2_kernel,
#elif defined(__aarch64__)
    &i8mm_kernel, &dotprod_kernel, &neon_kernel,
#endif
    &plain_kernel};
const Kernel *kernel = &plain_kernel;

static const Kernel *nth_supported(int n) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (kernels[i]->supported() && !n--) return kernels[i];
    return NULL;
}

const char *tts_kernel_name(int n) { return nth_supported(n) ? nth_supported(n)->name : NULL; }
void tts_use_kernel(int n) { kernel = nth_supported(n) ? nth_supported(n) : kernel; }

typedef struct {
    const float *weights;
    int rows, columns;
    int8_t *values;
    uint16_t *scales;
} Packing;

static void pack_panel(const void *job, int panel) {
    const Packing *p = job;
    int groups = groups_of(p->columns);
    int8_t *values = memset(p->values + (size_t)panel * groups * BLOCK, 0, (size_t)groups * BLOCK);
    uint16_t *scales = memset(p->scales + (size_t)panel * groups * PANEL, 0, groups * PANEL * sizeof *scales);
    for (int row = 0; row < smaller(PANEL, p->rows - panel * PANEL); row++)
        for (int g = 0; g < groups; g++) {
            const float *w = p->weights + (size_t)(panel * PANEL + row) * p->columns + g * GROUP;
            int n = smaller(GROUP, p->columns - g * GROUP), largest = 0;
            for (int i = 0; i < n; i++) largest = -smaller(-largest, -(word_at(w + i) & 0x7fffffff));
            /* Rounded up to bfloat16, so that nothing passes 127. NaN stays NaN. */
            uint32_t bits = word_at(&(float){from_bits(largest) / 127});
            scales[g * PANEL + row] = smaller((bits + 0xffff) >> 16, 0x7fff);
            float scale = from_bits((uint32_t)scales[g * PANEL + row] << 16), inverse = scale > 1e-30f ? 1 / scale : 0;
            for (int i = 0; i < n; i++)
                values[g * BLOCK + i / 4 * 4 * PANEL + row * 4 + i % 4] = word_at(&(float){w[i] * inverse + 12582912.0f});
        }
}

void tts_pack(const float *weights, int rows, int columns, int8_t *values, uint16_t *scales) {
    pool_run(pack_panel, &(Packing){weights, rows, columns, values, scales}, (rows + PANEL - 1) / PANEL);
}

typedef struct {
    const Matrix *matrix;
    const Quantised *x;
    float *y;
    int count, accumulate, task_rows, terms;
} Product;

/* One panel of row `r` of the result, from sums[terms][PANEL]. */
static void store(const Product *p, int r, int row, float *restrict sums) {
    const Matrix *m = p->matrix;
    float *y = p->y + (size_t)r * m->rows;
    for (int i = 0; p->terms > 1 && i < PANEL; i++) sums[i] += sums[PANEL + i];
    for (int end = smaller(row + PANEL, m->rows); row < end; row++)
        y[row] = *sums++ + (m->bias ? m->bias[row] : 0) + (p->accumulate ? y[row] : 0);
}

static void multiply_streams(const void *job, int part) {
    const Product *p = job;
    const Matrix *m = p->matrix;
    size_t groups = groups_of(m->columns), apart = m->rows / STREAMS, at = part * PANEL * groups;
    float sums[STREAMS * 2][PANEL];
    kernel->streams(m->values + at * GROUP, m->scales + at, apart * groups, groups, p->x, p->terms, sums[0]);
    for (int i = 0; i < STREAMS; i++) store(p, 0, part * PANEL + i * apart, sums[i * p->terms]);
}

static void multiply_part(const void *job, int part) {
    const Product *p = job;
    const Matrix *m = p->matrix;
    int groups = groups_of(m->columns), end = smaller(m->rows, (part + 1) * p->task_rows);
    int slots = terms_of(m), most = TASK_ROWS / slots;
    float sums[TASK_ROWS][PANEL];
    for (int first = 0; first < p->count; first += most)
        for (int row = part * p->task_rows; row < end; row += PANEL) {
            int count = smaller(most, p->count - first);
            size_t at = (size_t)row * groups;
            const Quantised *x = p->x + (size_t)first * slots * groups;
            kernel->panel(m->values + at * GROUP, m->scales + at, groups, x, count * p->terms, sums[0]);
            for (int r = 0; r < count; r++) store(p, first + r, row, sums[r * p->terms]);
        }
}

void multiply(const Matrix *matrix, Quantised *x, int count, float *y, int accumulate) {
    if (kernel->pair_rows) kernel->pair_rows(x, count, groups_of(matrix->columns));
    int panel_bytes = groups_of(matrix->columns) * BLOCK, rows = (TASK_BYTES + panel_bytes - 1) / panel_bytes * PANEL;
    Product product = {matrix, x, y, count, accumulate, rows, kernel->is_wide ? 1 : matrix->terms};
    if (kernel->streams && count == 1 && matrix->rows % (STREAMS * PANEL) == 0)
        pool_run(multiply_streams, &product, matrix->rows / (STREAMS * PANEL));
    else pool_run(multiply_part, &product, (matrix->rows + rows - 1) / rows);
}

int tts_linear(const Matrix *matrix, const float *x, int count, float *y) {
    size_t groups = groups_of(matrix->columns) * terms_of(matrix);
    Quantised *quantised = malloc(count * groups * sizeof *quantised + 1);
    if (!quantised) return 1;
    for (int r = 0; r < count; r++)
        kernel->quantise(x + (size_t)r * matrix->columns, matrix->columns, terms_of(matrix), quantised + r * groups);
    multiply(matrix, quantised, count, y, 0);
    free(quantised);
    return 0;
}
