/* A whole pass through a transformer. A row is one position of one sequence; a step and a prefill are the same. */
#include <math.h>
#include <stdlib.h>

#include "native.h"

#define CHANNELS 256 /* in one task of a convolution */

typedef struct {
    const Transformer *model;
    const KVCache *caches;
    int positions, rows, layer;
    size_t width;         /* floats per row of `mixed` */
    float *x;             /* [rows][dim] */
    float *wide;          /* [rows][the last product's outputs] */
    float *mixed;         /* [rows][width] */
    float *rope;         /* [usual, local][rows][cos, sin][head_dim / 2] */
    Quantised *quantised; /* [rows][terms][the next product's groups] */
    int convolutions;     /* among the layers before this one */
} Pass;

static const Layer *layer_of(const Pass *p) { return p->model->layers + p->layer; }
static const KVCache *cache_of(const Pass *p, int row) { return p->caches + row / p->positions; }
static int slot_of(const Pass *p, int row) { return cache_of(p, row)->length + row % p->positions; }

/* `head` counts the key heads, then the value heads. */
static float *cached(const Pass *p, int row, int head, int slot) {
    const KVCache *cache = cache_of(p, row);
    return cache->kv + (((size_t)(p->layer - p->convolutions) * 2 * p->model->kv_heads + head) * cache->capacity + slot) * p->model->head_dim;
}

static void quantise_row(const Pass *p, int row, const float *values, int n) {
    int terms = terms_of(&layer_of(p)->qkv); /* the same in every product */
    kernel->quantise(values, n, terms, p->quantised + (size_t)row * terms * groups_of(n));
}

static void normalise_row(const Pass *p, int row, Norm norm) {
    int dim = p->model->dim;
    kernel->normalise(p->x + (size_t)row * dim, dim, norm.weight, norm.bias, p->model->eps, p->mixed + row * p->width);
    quantise_row(p, row, p->mixed + row * p->width, dim);
}

static void before_attention(const void *p, int row) { normalise_row(p, row, layer_of(p)->attention_norm); }
static void before_cross(const void *p, int row) { normalise_row(p, row, layer_of(p)->cross_norm); }
static void before_mlp(const void *p, int row) { normalise_row(p, row, layer_of(p)->mlp_norm); }

/* To the nearest bfloat16, with ties to even. */
static float rounded(float x) {
    uint32_t bits = word_at(&x);
    return from_bits((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
}

static void fill_rope(const void *job, int index) {
    const Pass *p = job;
    const float *frequencies = index < p->rows ? p->model->frequencies : p->model->local_frequencies;
    int row = index % p->rows;
    float position = cache_of(p, row)->start + slot_of(p, row), *rope = p->rope + (size_t)index * p->model->head_dim;
    for (int i = 0, half = p->model->head_dim / 2; i < half; i++) {
        rope[i] = cosf(position * frequencies[i]);
        rope[half + i] = sinf(position * frequencies[i]);
    }
    for (int i = 0; p->model->bf16_rope && i < p->model->head_dim; i++) rope[i] = rounded(rope[i]);
}

static void rotate(const Pass *p, int row, Norm norm, float *head) {
    const Transformer *m = p->model;
    const int half = m->head_dim / 2;
    const float *cosines = p->rope + (size_t)(layer_of(p)->is_local * p->rows + row) * m->head_dim, *sines = cosines + half;
    if (norm.weight) kernel->normalise(head, m->head_dim, norm.weight, NULL, m->eps, head);
    for (int i = 0; m->frequencies && i < half; i++) {
        float *a = head + (m->adjacent_pairs ? 2 * i : i), *b = a + (m->adjacent_pairs ? 1 : half), first = *a;
        *a = first * cosines[i] - *b * sines[i];
        *b = *b * cosines[i] + first * sines[i];
    }
}

static void store_kv(const Pass *p, int row, int kv) {
    const Transformer *m = p->model;
    const size_t dim = m->head_dim;
    float *key = p->wide + (size_t)row * layer_of(p)->qkv.rows + (m->heads + kv) * dim;
    rotate(p, row, layer_of(p)->k_norm, key);
    memcpy(cached(p, row, kv, slot_of(p, row)), key, dim * sizeof *key);
    memcpy(cached(p, row, m->kv_heads + kv, slot_of(p, row)), key + m->kv_heads * dim, dim * sizeof *key);
}

/* One task is the heads that share a KV head, so its cache is read once and stays with one core. */
static void attend(const void *job, int index) {
    const Pass *p = job;
    const Transformer *m = p->model;
    const size_t dim = m->head_dim;
    int kv = index % m->kv_heads, sharing = m->heads / m->kv_heads;
    int begin = index / m->kv_heads * p->positions, end = begin + p->positions;
    int window = layer_of(p)->is_local ? m->local_window : m->window;
    for (int row = begin; row < end; row++) store_kv(p, row, kv);
    for (int row = begin; row < end; row++) {
        float *heads = p->wide + (size_t)row * layer_of(p)->qkv.rows, *gates = heads + (m->heads + 2 * m->kv_heads) * dim;
        int last = slot_of(p, m->is_bidirectional ? end - 1 : row), first = window && last >= window ? last + 1 - window : 0;
        for (int h = kv * sharing; h < (kv + 1) * sharing; h++) {
            float *out = p->mixed + row * p->width + h * dim;
            rotate(p, row, layer_of(p)->q_norm, heads + h * dim);
            kernel->attend(heads + h * dim, cached(p, row, kv, first), cached(p, row, m->kv_heads + kv, first),
                           last + 1 - first, dim, out);
            if (!m->is_gated) continue;
            float gate = 1 / (1 + expf(-gates[h]));
            for (size_t i = 0; i < dim; i++) out[i] *= gate;
        }
    }
}

static int parts_of(int dim) { return (dim + CHANNELS - 1) / CHANNELS; }

/* As in nn/layers/short_conv.py. One task is some channels of one sequence. */
static void short_conv(const void *job, int index) {
    const Pass *p = job;
    const size_t dim = p->model->dim, taps = p->model->taps, first = index % parts_of(dim) * CHANNELS;
    const size_t count = smaller(CHANNELS, dim - first);
    for (int row = index / parts_of(dim) * p->positions, left = p->positions; left; left--, row++) {
        const float *in_gate = p->wide + row * 3 * dim + first, *out_gate = in_gate + dim, *x = out_gate + dim;
        float *ring = cache_of(p, row)->rings + p->convolutions * taps * dim + first, sums[CHANNELS] = {0};
        size_t position = cache_of(p, row)->start + slot_of(p, row);
        float *latest = ring + position % taps * dim, *out = p->mixed + row * p->width + first;
        for (size_t i = 0; i < count; i++) latest[i] = in_gate[i] * x[i];
        for (size_t tap = 0; tap < taps; tap++) {
            const float *past = ring + (position + 1 + tap) % taps * dim, *weights = layer_of(p)->taps + tap * dim + first;
            for (size_t i = 0; i < count; i++) sums[i] += past[i] * weights[i];
        }
        for (size_t i = 0; i < count; i++) out[i] = out_gate[i] * sums[i];
    }
}

/* One task is one head of one sequence. */
static void cross_attend(const void *job, int index) {
    const Pass *p = job;
    const Transformer *m = p->model;
    const KVCache *cache = p->caches + index / m->heads;
    const size_t dim = m->head_dim, span = cache->cross_length * dim;
    int head = index % m->heads, kv = head / (m->heads / cache->cross_heads);
    const float *keys = cache->cross_kv + ((size_t)p->layer * 2 * cache->cross_heads + kv) * span;
    for (int row = index / m->heads * p->positions, left = p->positions; left; left--, row++)
        kernel->attend(p->wide + ((size_t)row * m->heads + head) * dim, keys, keys + cache->cross_heads * span,
                       cache->cross_length, dim, p->mixed + row * p->width + head * dim);
}

static void after_attention(const void *job, int row) {
    const Pass *p = job;
    quantise_row(p, row, p->mixed + row * p->width, layer_of(p)->out.columns);
}

static void activate(const void *job, int row) {
    const Pass *p = job;
    float *values = p->wide + (size_t)row * layer_of(p)->up.rows;
    kernel->activate(values, p->model->hidden, p->model->activation);
    quantise_row(p, row, values, p->model->hidden);
}

typedef struct {
    const Pass *pass;
    Norm norm;
} Adding;

static void add_normalised(const void *job, int row) {
    const Adding *a = job;
    const size_t dim = a->pass->model->dim;
    float *y = a->pass->wide + row * dim, *x = a->pass->x + row * dim;
    kernel->normalise(y, dim, a->norm.weight, a->norm.bias, a->pass->model->eps, y);
    for (size_t i = 0; i < dim; i++) x[i] += y[i];
}

/* A branch's last product, added to x through its norm if it has one. */
static void add_product(const Pass *p, const Matrix *matrix, Norm norm) {
    multiply(matrix, p->quantised, p->rows, norm.weight ? p->wide : p->x, !norm.weight);
    if (norm.weight) pool_run(add_normalised, &(Adding){p, norm}, p->rows);
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

int tts_forward(const Transformer *model, float *x, const KVCache *caches, int sequences, int positions) {
    int rows = sequences * positions;
    size_t width = larger(model->dim, model->heads * model->head_dim);
    size_t wide = larger(model->dim, model->layers->up.rows), ropes = model->local_frequencies ? 2 : 1;
    for (int i = 0; i < model->layer_count; i++) wide = larger(wide, model->layers[i].qkv.rows);
    float *floats = malloc(rows * (wide + width + ropes * model->head_dim) * sizeof *floats);
    Quantised *quantised = malloc((size_t)rows * 2 * groups_of(larger(width, model->hidden)) * sizeof *quantised);
    int failed = !floats || !quantised;
    if (!failed) {
        Pass p = {model, caches, positions, rows, 0, width, x, floats, floats + rows * wide, NULL, quantised, 0};
        p.rope = p.mixed + rows * width;
        if (model->frequencies) pool_run(fill_rope, &p, ropes * rows);
        for (; p.layer < model->layer_count; p.layer++) {
            const Layer *layer = layer_of(&p);
            pool_run(before_attention, &p, rows);
            multiply(&layer->qkv, quantised, rows, p.wide, 0);
            if (layer->taps) pool_run(short_conv, &p, sequences * parts_of(model->dim));
            else pool_run(attend, &p, sequences * model->kv_heads);
            p.convolutions += layer->taps != NULL;
            pool_run(after_attention, &p, rows);
            add_product(&p, &layer->out, layer->post_attention_norm);
            if (layer->cross_norm.weight) {
                pool_run(before_cross, &p, rows);
                multiply(&layer->cross_query, quantised, rows, p.wide, 0);
                pool_run(cross_attend, &p, sequences * model->heads);
                pool_run(after_attention, &p, rows);
                multiply(&layer->cross_out, quantised, rows, x, 1);
            }
            pool_run(before_mlp, &p, rows);
            multiply(&layer->up, quantised, rows, p.wide, 0);
            pool_run(activate, &p, rows);
            add_product(&p, &layer->down, layer->post_mlp_norm);
        }
    }
    free(floats);
    free(quantised);
    return failed;
}
