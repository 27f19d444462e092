/* Every kernel that this processor has against plain C, on awkward sizes, in buffers of exactly the size promised. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "native.h"

static float *noise(size_t n, float size) {
    float *x = malloc(n * sizeof *x);
    for (size_t i = 0; i < n; i++) x[i] = size * (rand() / (RAND_MAX / 2.f) - 1);
    return x;
}

static uint16_t rounded(float x) { return ((uint32_t)word_at(&x) + 0x7fff + (word_at(&x) >> 16 & 1)) >> 16; }

static uint16_t *bf16_noise(size_t n) {
    uint16_t *x = malloc(n * sizeof *x);
    for (size_t i = 0; i < n; i++) x[i] = rounded(rand() / (RAND_MAX / 2.f) - 1);
    return x;
}

static void compare(const char *what, const float *expected, const float *actual, size_t n, double tolerance) {
    double signal = 0, error = 0;
    for (size_t i = 0; i < n; i++) signal += pow(expected[i], 2), error += pow(expected[i] - actual[i], 2);
    if (signal > 0 && sqrt(error / signal) <= tolerance) return;
    printf("%s is off by %g\n", what, sqrt(error / signal));
    exit(1);
}

static int terms;

static Matrix matrix(int rows, int columns) {
    size_t scales = (size_t)(rows + PANEL - 1) / PANEL * PANEL * groups_of(columns);
    Matrix m = {malloc(scales * GROUP), malloc(scales * 2), NULL, rows, columns, terms};
    tts_pack(noise(rows * columns, 1 / sqrtf(columns)), rows, columns, (int8_t *)m.values, (uint16_t *)m.scales);
    return m;
}

static float *linear(int rows, int columns, int count) {
    Matrix m = matrix(rows, columns);
    m.bias = noise(rows, 0.1);
    float *x = noise(count * columns, 1), *y = noise(count * rows, 0), *alone = noise(rows, 0);
    tts_linear(&m, x, count, y);
    for (int r = 0; r < count; r++) {
        tts_linear(&m, x + r * columns, 1, alone);
        compare("a row by itself", y + r * rows, alone, rows, 0);
    }
    return y;
}

enum { DIM = 37, HIDDEN = 45, HEAD = 38, POSITIONS = 70, STEPS = 3, CODES = 19 };

static Transformer transformer(int llama) {
    Layer *layers = malloc(2 * sizeof *layers);
    for (int i = 0; i < 2; i++) {
        Norm norm = {noise(DIM, 1), llama ? NULL : noise(DIM, 0.1)}, head = {llama ? noise(HEAD, 1) : NULL, NULL};
        layers[i] = (Layer){norm, norm, head, head, matrix(10 * HEAD, DIM), matrix(DIM, 6 * HEAD),
                            matrix(HIDDEN << llama, DIM), matrix(DIM, HIDDEN)};
        if (llama) continue;
        layers[i].cross_norm = norm;
        layers[i].cross_query = matrix(6 * HEAD, DIM);
        layers[i].cross_out = matrix(DIM, 6 * HEAD);
    }
    return (Transformer){layers, noise(HEAD / 2, 1), 2, DIM, HIDDEN, 6, 2, HEAD, llama ? 0 : 9, !llama, llama, 1e-5, llama};
}

static float *forward(int llama) {
    Transformer model = transformer(llama);
    KVCache caches[3];
    for (int i = 0; i < 3; i++) {
        int heads = i + 1, length = 1 + 16 * i; /* of its cross_kv */
        caches[i] = (KVCache){noise(8 * (POSITIONS + i) * HEAD, 1), POSITIONS + i, i, 5 * i,
                            noise(4 * heads * length * HEAD, 1), heads, length};
    }
    float *x = noise(3 * POSITIONS * DIM, 1);
    tts_forward(&model, x, caches, 3, POSITIONS);
    return x;
}

enum { WIDE = 293, TAPS = 4 }; /* more channels than one task of a convolution */

/* LFM3's layers: convolutions, gated heads, a local window, and norms after each branch. In `passes` equal parts. */
static float *hybrid(int is_bidirectional, int passes) {
    Layer layers[4];
    for (int i = 0; i < 4; i++) {
        Norm norm = {noise(WIDE, 1), NULL}, head = {noise(HEAD, 1), NULL};
        int is_conv = i % 2 == 0;
        layers[i] = (Layer){norm, norm, head, head, matrix(is_conv ? 3 * WIDE : 10 * HEAD + 6, WIDE),
                            matrix(WIDE, is_conv ? WIDE : 6 * HEAD), matrix(2 * HIDDEN, WIDE), matrix(WIDE, HIDDEN),
                            .post_attention_norm = norm, .post_mlp_norm = norm,
                            .taps = is_conv ? noise(TAPS * WIDE, 1) : NULL, .is_local = i == 3};
    }
    Transformer model = {layers, noise(HEAD / 2, 1), 4, WIDE, HIDDEN, 6, 2, HEAD, .activation = SWIGLU, .eps = 1e-5,
                         .local_frequencies = noise(HEAD / 2, 1), 5, TAPS, 1, is_bidirectional};
    KVCache caches[2];
    for (int i = 0; i < 2; i++)
        caches[i] = (KVCache){noise(8 * (6 + i) * HEAD, 1), 6 + i, i, 5 * i, .rings = noise(2 * TAPS * WIDE, 1)};
    float *x = noise(2 * 6 * WIDE, 1);
    if (passes == 1) tts_forward(&model, x, caches, 2, 6);
    for (int at = 0; passes > 1 && at < 2 * 6; at += 6 / passes) {
        tts_forward(&model, x + at * WIDE, caches + at / 6, 1, 6 / passes);
        caches[at / 6].length += 6 / passes;
    }
    return x;
}

static float *predict(int top_k) {
    Transformer model = transformer(1);
    Matrix narrow = matrix(DIM, 51), heads[STEPS];
    const uint16_t *tables[STEPS];
    for (int i = 0; i < STEPS; i++) heads[i] = matrix(CODES, DIM), tables[i] = bf16_noise(CODES * 51);
    Predictor predictor = {&model, &narrow, heads, tables, noise(DIM, 2), STEPS};
    int codes[2 * STEPS];
    tts_predict(&predictor, noise(4 * 51, 1), 2, &(Sampler){0.9, top_k, 0.8}, (double[]){0, .3, .5, .7, .9, .999}, codes);
    float *y = noise(2 * STEPS, 0);
    for (int i = 0; i < 2 * STEPS; i++) y[i] = codes[i];
    return y;
}

static int is_float;

static float input_at(const Convolution *c, const float *x, int count, int t, int i) {
    if (t < 0 || t >= count) return 0;
    if (c->before == GATE) return tanhf(x[2 * t * c->inputs + i]) / (1 + expf(-x[(2 * t + 1) * c->inputs + i]));
    float a = c->slope ? x[t * c->inputs + i] * c->slope[i] + c->shift[i] : x[t * c->inputs + i];
    if (c->before == SNAKE) return a + c->gain[i] * powf(sinf(a * c->frequency[i]), 2);
    if (c->before == LEAKY) return a < 0 ? a * c->leak : a;
    return c->before == ELU && a < 0 ? expm1f(a) : a;
}

/* With points, the two mixes are noise: test_convolution.py checks that the real ones make a convolution. */
static void convolve_plainly(const Convolution *c, const float *x, int count, float *y) {
    int width = c->inputs + c->inputs % 2, matrices = c->points ? c->points : c->taps, span = RUN + c->taps - 1;
    for (int t = 0; t < count; t++) {
        int oldest = t - (c->taps - 1) * c->dilation + c->lookahead, place = t / c->dilation % RUN;
        for (int o = 0; o < c->outputs; o++) y[t * c->outputs + o] += c->bias[o];
        for (int m = 0; m < matrices; m++)
            for (int i = 0; i < c->inputs; i++) {
                float a = c->points ? 0 : input_at(c, x, count, oldest + m * c->dilation, i);
                for (int n = 0; c->points && n < span; n++)
                    a += c->gather[place * matrices + m] * c->spread[m * span + n] *
                         input_at(c, x, count, oldest + (n - place) * c->dilation, i);
                for (int o = 0; o < c->outputs; o++) {
                    int matrix = o / STRIP * matrices + m;
                    float w = is_float ? ((const float *)c->weights)[(matrix * c->inputs + i) * STRIP + o % STRIP]
                                       : c->weights[((matrix * width / 2 + i / 2) * STRIP + o % STRIP) * 2 + i % 2];
                    y[t * c->outputs + o] += a * w * c->scales[o];
                }
            }
    }
}

/* In two calls, unless it looks ahead. The second adds its residual in place. */
static void convolve(int inputs, int outputs, int taps, int dilation, int count, int before, int points, int lookahead) {
    int width = inputs + inputs % 2, reach = (taps - 1) * dilation, cut = lookahead ? 0 : count / 3 / (RUN * dilation) * RUN * dilation;
    int size = (outputs + STRIP - 1) / STRIP * (points ? points : taps) * width * STRIP;
    int16_t *w = malloc(size * sizeof *w);
    for (int i = 0; i < size; i++) w[i] = (rand() % 65535 - 32767) / sqrtf(width);
    if (is_float) w = (int16_t *)noise(size / width * inputs, 1e4);
    int columns = before == GATE ? 2 * inputs : inputs;
    Convolution c = {w, noise(outputs, 1e-4), noise(outputs, 1), noise(inputs, 9), noise(inputs, 1),
                     noise((points + 3) / 4 * 4 * (RUN + taps - 1), 1), noise(RUN * points, 1), taps, inputs, outputs,
                     dilation, before, points, lookahead, lookahead ? noise(inputs, 1) : NULL, noise(inputs, 1), 0.1, is_float};
    float *x = noise(count * columns, 3), *plain = noise(count * outputs, 1), *y = noise(count * outputs, 0);
    float *past = cut ? memcpy(noise(reach * columns, 0), x + (cut - reach) * columns, reach * columns * sizeof *x) : NULL;
    memcpy(y + cut * outputs, plain + cut * outputs, (count - cut) * outputs * sizeof *y);
    tts_convolve(&c, x, cut, NULL, plain, y);
    tts_convolve(&c, x + cut * columns, count - cut, past, y + cut * outputs, y + cut * outputs);
    convolve_plainly(&c, x, count, plain);
    compare("a convolution", plain, y, count * outputs, 5e-4);
}

static void moments(int count, int channels) {
    float *x = noise(count * channels, 1), *plain = noise(2 * channels, 0), *y = noise(2 * channels, 0);
    for (int i = 0; i < count * channels; i++) x[i] += 30, plain[i % channels] += x[i] / count;
    for (int i = 0; i < count * channels; i++) plain[channels + i % channels] += powf(x[i] - plain[i % channels], 2) / count;
    tts_moments(x, count, channels, y, y + channels);
    compare("a mean", plain, y, channels, 1e-5);
    compare("a variance", plain + channels, y + channels, channels, 1e-5);
}

static void attention(int count, int length, int heads, int dim, int has_bias) {
    int width = heads * dim;
    float *queries = noise(count * width, 2), *keys = noise(length * width, 1), *values = noise(length * width, 1);
    float *bias = has_bias ? noise(count * length, 1) : NULL, *y = noise(count * width, 0), *expected = noise(count * width, 0);
    tts_attention(&(Attention){queries, keys, values, bias, width, width, length, count, length, heads, dim, 0.2}, y);
    for (int at = 0; at < count * width; at += dim) {
        double total = 0;
        for (int t = 0; t < length; t++) {
            double score = 0;
            for (int i = 0; i < dim; i++) score += queries[at + i] * keys[t * width + at % width + i];
            double share = exp(0.2 * score + (bias ? bias[at / width * length + t] : 0));
            total += share;
            for (int i = 0; i < dim; i++) expected[at + i] += share * values[t * width + at % width + i];
        }
        for (int i = 0; i < dim; i++) expected[at + i] /= total;
    }
    compare("attention", expected, y, count * width, 1e-3);
}

enum { TASKS = 60 };
static atomic_int tasks_done, times_run[TASKS];

/* Whoever takes the first task is stuck until the other threads have done all the rest. */
static void stall_once(const void *job, int index) {
    for (time_t end = time(NULL) + 20; !index && tasks_done < TASKS - 1;)
        if (time(NULL) > end) puts("a slow thread held up other tasks"), exit(1);
    times_run[index]++;
    tasks_done++;
}

static void sharing(void) {
    pool_run(stall_once, NULL, TASKS);
    for (int i = 0; i < TASKS; i++)
        if (times_run[i] != 1) puts("a task was not run once"), exit(1);
}

#define AGAINST_PLAIN(call, size, tolerance) \
    do { \
        float *expected = (tts_use_kernel(plain), srand(1), call), *actual = (tts_use_kernel(n), srand(1), call); \
        compare(#call, expected, actual, size, tolerance); \
    } while (0)

int main(void) {
    int plain = 0;
    const Convolvers *checked = NULL;
    while (tts_kernel_name(plain + 1)) plain++;
    tts_set_threads(3);
    sharing();
    moments(2, 1), moments(733, 37);
    for (int n = 0; n <= plain; n++) {
        const int sizes[][3] = {{1, 1, 1}, {15, 31, 2}, {16, 32, 3}, {17, 33, 4}, {50, 100, 7}, {192, 70, 3}, {21, 40, 13}, {333, 515, 35}};
        int wide = (tts_use_kernel(n), kernel->is_wide); /* then it rounds as finely as two terms, but differently */
        for (terms = 1 + wide; terms <= 2; terms++) {
            for (int i = 0; i < 8; i++)
                AGAINST_PLAIN(linear(sizes[i][0], sizes[i][1], sizes[i][2]), sizes[i][0] * sizes[i][2], wide ? 1e-4 : 1e-5);
            for (int llama = 0; llama < 2; llama++) /* a last bit can tip an activation to the next int8 step */
                AGAINST_PLAIN(forward(llama), 3 * POSITIONS * DIM, terms == 1 ? 3e-3 : 1e-4);
        }
        terms = 2;
        for (int is_bidirectional = 0; is_bidirectional < 2; is_bidirectional++)
            AGAINST_PLAIN(hybrid(is_bidirectional, 1), 2 * 6 * WIDE, 1e-3);
        float *at_once = (srand(1), hybrid(0, 1)), *in_steps = (srand(1), hybrid(0, 6));
        compare("a hybrid in steps", at_once, in_steps, 2 * 6 * WIDE, 0);
        for (int top_k = 0; top_k < 30; top_k += 7) AGAINST_PLAIN(predict(top_k), 2 * STEPS, 0);
        puts(tts_kernel_name(n));
        if (!tts_can_convolve() || kernel->convolvers == checked) continue;
        checked = kernel->convolvers;
        for (int turn = 0; turn < 2 * (GATE + 1); turn++) {
            int before = turn / 2;
            is_float = turn % 2;
            convolve(1, 1, 1, 1, 1, before, 0, 0);
            convolve(64, 1, 7, 2, 413, before, 0, 6);
            convolve(33, 47, 7, 9, 31, before, 0, 0);
            convolve(70, 65, 2, 1, 413, before, 0, 0);
            convolve(33, 47, 7, 9, 31, before, 15, 27);
            convolve(25, 33, 3, 2, 413, before, 5, 0);
            convolve(64, 9, 3, 1, 131, before, 5, 1);
        }
        is_float = 0;
        convolve(5, 33, 3, 2, 3001, LEAKY, 0, 0), convolve(5, 33, 3, 5, 3001, LEAKY, 5, 5); /* a slab for each thread */
        convolve(701, 3, 3, 1, 601, NOTHING, 0, 1), convolve(701, 3, 3, 3, 601, NOTHING, 5, 3); /* several slabs */
        attention(1, 1, 1, 32, 0), attention(53, 67, 3, 64, 1), attention(7, 301, 2, 96, 0);
        puts("convolutions");
    }
}
