/* What a transformer that sees all its positions at once needs beside its products, which are convolutions. */
#include <stdlib.h>

#include "native.h"

#define TASK_ROWS 32

int tts_attention(const Attention *a, float *y) {
    if (!kernel->convolvers) return 1;
    const Convolver *attender = &kernel->convolvers->attention;
    size_t padded = (a->length + STRIP - 1) / STRIP * STRIP;
    void *packed = calloc(a->heads * 2 * padded * a->dim, kernel->convolvers->operand_bytes);
    float *scales = calloc(a->heads * (padded + a->dim), sizeof *scales);
    atomic_int status = !packed || !scales;
    if (!status) {
        Attending job = {a, y, packed, scales, padded, (a->count + TASK_QUERIES - 1) / TASK_QUERIES, &status};
        pool_run(attender->stage, &job, a->heads);
        pool_run(attender->multiply, &job, a->heads * job.parts);
    }
    free(packed);
    free(scales);
    return status;
}

typedef struct {
    const Norm *norm;
    const float *x;
    float *y, eps;
    int count, dim;
} Normalising;

static void normalise_rows(const void *job, int part) {
    const Normalising *j = job;
    for (size_t row = part * TASK_ROWS; row < (size_t)smaller(j->count, (part + 1) * TASK_ROWS); row++)
        kernel->normalise(j->x + row * j->dim, j->dim, j->norm->weight, j->norm->bias, j->eps, j->y + row * j->dim);
}

void tts_normalise(const Norm *norm, float eps, const float *x, int count, int dim, float *y) {
    pool_run(normalise_rows, &(Normalising){norm, x, y, eps, count, dim}, (count + TASK_ROWS - 1) / TASK_ROWS);
}
