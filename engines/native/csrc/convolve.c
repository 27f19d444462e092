/* Convolutions: stage a slab of inputs, then multiply it a strip of outputs at a time. */
#include <stdatomic.h>
#include <stdlib.h>

#include "native.h"

#define SLAB_INPUTS 262144 /* which stay in cache from one step to the next */
#define TASK_INPUTS 16384
#define NARROW_WEIGHTS 147456 /* which stay in one core's cache */
#define FEWEST_SLABS 8        /* to share out evenly */

int tts_can_convolve(void) { return kernel->convolvers != NULL; }

static int parts(int total, int each) { return (total + each - 1) / each; }

static int staged_rows(const Convolution *c, int times) {
    return c->points ? parts(times, RUN * c->dilation) * c->dilation : times + (c->taps - 1) * c->dilation;
}

typedef void Runner(Task *task, const void *job, int count);

static void run_here(Task *task, const void *job, int count) {
    for (int i = 0; i < count; i++) task(job, i);
}

/* The slab of up to `slab` times that starts at `first`. */
static int convolve_slab(const Convolving *whole, int first, int slab, Runner *run) {
    const Convolution *c = whole->conv;
    const Convolver *convolver = c->points ? &kernel->convolvers->winograd : &kernel->convolvers->direct;
    Convolving job = *whole;
    size_t at = (size_t)first * c->outputs;
    job.y += at;
    if (job.residual) job.residual += at;
    job.first = first;
    job.times = smaller(slab, job.count - first);
    job.rows = staged_rows(c, job.times);
    job.staged = malloc((size_t)job.rows * (c->points ? c->points : 1) * (job.width + 2) * sizeof *job.staged);
    if (!job.staged) return 1;
    run(convolver->stage, &job, parts(job.rows, job.task_rows));
    run(convolver->multiply, &job, job.strips * (c->points ? parts(job.rows, TASK_RUNS) : parts(job.times, TASK_TIMES)));
    free(job.staged);
    return 0;
}

typedef struct {
    const Convolving *whole;
    int slab;
    atomic_int *status;
} Sharing;

static void convolve_own_slab(const void *job, int part) {
    const Sharing *s = job;
    if (convolve_slab(s->whole, part * s->slab, s->slab, run_here)) *s->status = 1;
}

/* The times in a slab for one thread: whole tiles of whole runs, or many more than its taps reach over. */
static int small_slab(const Convolution *c) {
    if (!c->points) return parts(8 * (c->taps - 1) * c->dilation + 1, TASK_TIMES) * TASK_TIMES;
    int runs = c->dilation;
    while (runs % 6 || runs < TASK_RUNS) runs += c->dilation;
    return runs * RUN;
}

/* A narrow layer does little with each input, so each thread takes whole slabs, and what it stages stays in its
 * core. The threads share each slab of a wide one, and so its weights. The results are the same. */
int tts_convolve(const Convolution *c, const float *x, int count, const float *past, const float *residual, float *y) {
    if (!kernel->convolvers) return 1;
    int depth = c->is_float ? 2 * c->inputs : c->inputs + c->inputs % 2, strips = parts(c->outputs, STRIP);
    int width = kernel->convolvers->operand_bytes == sizeof(float) ? 2 * c->inputs : depth;
    int task_rows = parts(TASK_INPUTS, width * (c->points ? RUN : 1));
    Convolving whole = {c, x, past, residual, y, .count = count, .task_rows = task_rows, width, depth, strips};
    size_t weights = (size_t)strips * STRIP * depth * (c->points ? c->points : c->taps);
    int slab = small_slab(c);
    if (weights <= NARROW_WEIGHTS && count / slab >= FEWEST_SLABS) {
        atomic_int status = 0;
        pool_run(convolve_own_slab, &(Sharing){&whole, slab, &status}, parts(count, slab));
        return status;
    }
    int unit = 6 * RUN * c->dilation;
    slab = parts(SLAB_INPUTS, unit * width) * unit;
    for (int first = 0; first < count; first += slab)
        if (convolve_slab(&whole, first, slab, pool_run)) return 1;
    return 0;
}
