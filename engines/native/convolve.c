/* Convolutions: stage a slab of inputs in int16, then multiply it a strip of outputs at a time. */
#include <stdlib.h>

#include "native.h"

#define SLAB_INPUTS 262144 /* which stay in cache from one step to the next */
#define TASK_INPUTS 16384

/* The kernel in use's direct method and then Winograd's, if it comes with them. */
static const Convolver *convolvers(void) {
#ifdef __x86_64__
    if (kernel != &plain_kernel) return kernel == &vnni_kernel ? vnni_convolvers : avx2_convolvers;
#endif
    return NULL;
}

int tts_can_convolve(void) { return convolvers() != NULL; }

static int parts(int total, int each) { return (total + each - 1) / each; }

static int staged_rows(const Convolution *c, int times) {
    return c->points ? parts(times, RUN * c->dilation) * c->dilation : times + (c->taps - 1) * c->dilation;
}

int tts_convolve(const Convolution *c, const float *x, int count, const float *past, const float *residual, float *y) {
    if (!convolvers()) return 1;
    const Convolver *convolver = convolvers() + (c->points > 0);
    int width = c->inputs + c->inputs % 2, strips = parts(c->outputs, STRIP), unit = 6 * RUN * c->dilation;
    int slab = parts(SLAB_INPUTS, unit * width) * unit, task_rows = parts(TASK_INPUTS, width * (c->points ? RUN : 1));
    size_t rows = (size_t)staged_rows(c, smaller(slab, count)) * (c->points ? c->points : 1);
    int16_t *staged = malloc(rows * (width + 2) * sizeof *staged + 1);
    if (!staged) return 1;
    for (int first = 0; first < count; first += slab) {
        int times = smaller(slab, count - first), rows = staged_rows(c, times);
        size_t at = (size_t)first * c->outputs;
        Convolving job = {c, x, past, residual ? residual + at : NULL, y + at, staged, count, first, times, rows, task_rows, width, strips};
        pool_run(convolver->stage, &job, parts(rows, task_rows));
        pool_run(convolver->multiply, &job, strips * (c->points ? parts(rows, TASK_RUNS) : parts(times, TASK_TIMES)));
    }
    free(staged);
    return 0;
}
