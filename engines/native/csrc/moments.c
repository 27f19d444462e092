/* Each channel's mean and variance over time, for instance norms. */
#include <stdlib.h>

#include "native.h"

typedef struct {
    const float *x;
    float *partial; /* [tasks][2][channels]: the sum and the sum of squares, both about the task's first row */
    int count, channels;
} Measuring;

static void measure(const void *job, int part) {
    const Measuring *m = job;
    size_t n = m->channels;
    const float *origin = m->x + part * n * TASK_TIMES, *x = origin;
    float *restrict sums = m->partial + part * 2 * n, *restrict squares = sums + n;
    for (int left = smaller(TASK_TIMES, m->count - part * TASK_TIMES); left; left--, x += n)
        for (size_t i = 0; i < n; i++) sums[i] += x[i] - origin[i], squares[i] += (x[i] - origin[i]) * (x[i] - origin[i]);
}

int tts_moments(const float *x, int count, int channels, float *mean, float *variance) {
    size_t n = channels, tasks = (count + TASK_TIMES - 1) / TASK_TIMES;
    float *partial = calloc(tasks * 2 * n, sizeof *partial);
    if (!partial) return 1;
    pool_run(measure, &(Measuring){x, partial, count, channels}, tasks);
    for (size_t i = 0; i < n; i++) {
        double sum = 0, squares = 0;
        for (size_t part = 0; part < tasks; part++) {
            double origin = x[part * n * TASK_TIMES + i], own = partial[part * 2 * n + i];
            int rows = smaller(TASK_TIMES, count - part * TASK_TIMES);
            sum += own + rows * origin;
            squares += partial[(part * 2 + 1) * n + i] + origin * (2 * own + rows * origin);
        }
        mean[i] = sum / count;
        variance[i] = (squares - sum * sum / count) / count;
    }
    free(partial);
    return 0;
}
