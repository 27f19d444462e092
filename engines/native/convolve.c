/* The codecs' convolutions: stage the inputs in 16 bits, then multiply a strip of outputs at a time. */
#include <stdlib.h>

#include "native.h"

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

int tts_convolve(const Convolution *c, const float *x, int count, const uint16_t *past, uint16_t *future,
                 const float *residual, float *y) {
    const Convolver *convolver = NULL;
#ifdef HAS_BF16
    convolver = &bf16_convolver;
#endif
#ifdef __x86_64__
    if (c->scales) convolver = &int16_convolver;
#endif
    int width = c->inputs + c->inputs % 2, reach = (c->taps - 1) * c->dilation, times = TASK_INPUTS / width + 1;
    size_t pitch = width + (c->scales ? 2 : 0), row = pitch * sizeof *past;
    uint16_t *staged = convolver ? malloc((reach + count) * row + 1) : NULL;
    if (!staged) return 1;
    Convolving job = {c, x, residual, y, staged, count, reach, width, (c->outputs + STRIP - 1) / STRIP, times};
    if (past) memcpy(staged, past, reach * row);
    else memset(staged, 0, reach * row);
    pool_run(convolver->stage, &job, (count + times - 1) / times);
    pool_run(convolver->multiply, &job, job.strips * ((count + TASK_TIMES - 1) / TASK_TIMES));
    if (reach) memcpy(future, staged + count * pitch, reach * row);
    free(staged);
    return 0;
}
