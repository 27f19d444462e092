/* A whole pass through a transformer. A row is one position of one sequence; a step and a prefill are the same. */
#include <math.h>
#include <stdlib.h>

#include "native.h"

typedef struct {
    const Transformer *model;
    const KVCache *caches;
    int positions, rows, layer;
    size_t width;         /* floats per row of `mixed` */
    float *x;             /* [rows][dim] */
    float *wide;          /* [rows][the last product's outputs] */
    float *mixed;         /* [rows][width] */
    float *rope;         /* [rows][cos, sin][head_dim / 2] */
    Quantised *quantised; /* [rows][terms][the next product's groups] */
} Pass;

static const Layer *layer_of(const Pass *p) { return p->model->layers + p->layer; }
static const KVCache *cache_of(const Pass *p, int row) { return p->caches + row / p->positions; }
static int slot_of(const Pass *p, int row) { return cache_of(p, row)->length + row % p->positions; }

/* `head` counts the key heads, then the value heads. */
static float *cached(const Pass *p, int row, int head, int slot) {
    const KVCache *cache = cache_of(p, row);
    return cache->kv + (((size_t)p->layer * 2 * p->model->kv_heads + head) * cache->capacity + slot) * p->model->head_dim;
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

static void fill_rope(const void *job, int row) {
    const Pass *p = job;
    float position = cache_of(p, row)->start + slot_of(p, row), *rope = p->rope + (size_t)row * p->model->head_dim;
    for (int i = 0, half = p->model->head_dim / 2; i < half; i++) {
        rope[i] = cosf(position * p->model->frequencies[i]);
        rope[half + i] = sinf(position * p->model->frequencies[i]);
    }
    for (int i = 0; p->model->bf16_rope && i < p->model->head_dim; i++) rope[i] = rounded(rope[i]);
}

static void rotate(const Pass *p, int row, Norm norm, float *head) {
    const Transformer *m = p->model;
    const int half = m->head_dim / 2;
    const float *cosines = p->rope + (size_t)row * m->head_dim, *sines = cosines + half;
    if (norm.weight) kernel->normalise(head, m->head_dim, norm.weight, NULL, m->eps, head);
    for (int i = 0; m->frequencies && i < half; i++) {
        float *a = head + (m->adjacent_pairs ? 2 * i : i), *b = a + (m->adjacent_pairs ? 1 : half), first = *a;
        *a = first * cosines[i] - *b * sines[i];
        *b = *b * cosines[i] + first * sines[i];
    }
}

/* One task is the heads that share a KV head, so its cache is read once and stays with one core. */
static void attend(const void *job, int index) {
    const Pass *p = job;
    const Transformer *m = p->model;
    const size_t dim = m->head_dim;
    int kv = index % m->kv_heads, sharing = m->heads / m->kv_heads;
    for (int row = index / m->kv_heads * p->positions, left = p->positions; left; left--, row++) {
        float *heads = p->wide + (size_t)row * layer_of(p)->qkv.rows, *key = heads + (m->heads + kv) * dim;
        int slot = slot_of(p, row), first = m->window && slot >= m->window ? slot + 1 - m->window : 0;
        rotate(p, row, layer_of(p)->k_norm, key);
        memcpy(cached(p, row, kv, slot), key, dim * sizeof *key);
        memcpy(cached(p, row, m->kv_heads + kv, slot), key + m->kv_heads * dim, dim * sizeof *key);
        for (int h = kv * sharing; h < (kv + 1) * sharing; h++) {
            rotate(p, row, layer_of(p)->q_norm, heads + h * dim);
            kernel->attend(heads + h * dim, cached(p, row, kv, first), cached(p, row, m->kv_heads + kv, first),
                           slot + 1 - first, dim, p->mixed + row * p->width + h * dim);
        }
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

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

int tts_forward(const Transformer *model, float *x, const KVCache *caches, int sequences, int positions) {
    int rows = sequences * positions;
    size_t width = larger(model->dim, model->heads * model->head_dim);
    size_t wide = larger(model->layers->qkv.rows, model->layers->up.rows);
    float *floats = malloc(rows * (wide + width + model->head_dim) * sizeof *floats);
    Quantised *quantised = malloc((size_t)rows * 2 * groups_of(larger(width, model->hidden)) * sizeof *quantised);
    int failed = !floats || !quantised;
    if (!failed) {
        Pass p = {model, caches, positions, rows, 0, width, x, floats, floats + rows * wide, NULL, quantised};
        p.rope = p.mixed + rows * width;
        if (model->frequencies) pool_run(fill_rope, &p, rows);
        for (; p.layer < model->layer_count; p.layer++) {
            const Layer *layer = layer_of(&p);
            pool_run(before_attention, &p, rows);
            multiply(&layer->qkv, quantised, rows, p.wide, 0);
            pool_run(attend, &p, sequences * model->kv_heads);
            pool_run(after_attention, &p, rows);
            multiply(&layer->out, quantised, rows, x, 1);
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
            multiply(&layer->down, quantised, rows, x, 1);
        }
    }
    free(floats);
    free(quantised);
    return failed;
}
