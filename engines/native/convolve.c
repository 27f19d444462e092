/* The codecs' convolutions: stage a slab of inputs in 16 bits, then multiply it a strip of outputs at a time. */
#include <stdlib.h>

#include "native.h"

#define SLAB_INPUTS 262144 /* which stay in cache from one step to the next */
#define TASK_INPUTS 16384

int tts_convolution_form(void) {
#ifdef HAS_BF16
    if (kernel == &vnni_kernel && __builtin_cpu_supports("avx512bf16")) return BF16;
#endif
#ifdef __x86_64__
    if (kernel != &plain_kernel) return INT16;
#endif
    return NO_FORM;
}

static const Convolver *convolver_of(const Convolution *c) {
#ifdef __x86_64__
    if (c->scales) return c->points ? &winograd_convolver : &int16_convolver;
#endif
#ifdef HAS_BF16
    return &bf16_convolver;
#endif
    return NULL;
}

static int parts(int total, int each) { return (total + each - 1) / each; }

static int staged_rows(const Convolution *c, int times) {
    return c->points ? parts(times, RUN * c->dilation) * c->dilation : times + (c->taps - 1) * c->dilation;
}

int tts_convolve(const Convolution *c, const float *x, int count, const float *past, const float *residual, float *y) {
    const Convolver *convolver = convolver_of(c);
    int width = c->inputs + c->inputs % 2, strips = parts(c->outputs, STRIP), unit = 6 * RUN * c->dilation;
    int slab = parts(SLAB_INPUTS, unit * width) * unit, task_rows = parts(TASK_INPUTS, width * (c->points ? RUN : 1));
    size_t rows = (size_t)staged_rows(c, smaller(slab, count)) * (c->points ? c->points : 1);
    uint16_t *staged = convolver ? malloc(rows * (width + 2) * sizeof *staged + 1) : NULL;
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
