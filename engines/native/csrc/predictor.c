/* A frame's other codes in one call. Between steps this short, the interpreter would take a tenth of the time. */
#include <math.h>
#include <stdlib.h>

#include "native.h"

typedef struct {
    double weight;
    int token;
} Candidate;

/* As Sampler in nn/generation/sampling.py. Returns -1 if a logit is not finite. */
static int draw(const float *logits, int n, const Sampler *sampler, double uniform, Candidate *best) {
    int k = !sampler->temperature ? 1 : sampler->top_k ? smaller(sampler->top_k, n) : n, held = 0;
    for (int token = 0; token < n; token++) {
        if (!isfinite(logits[token])) return -1;
        if (held == k && logits[token] <= best[k - 1].weight) continue;
        int at = held < k ? held++ : k - 1;
        for (; at && best[at - 1].weight < logits[token]; at--) best[at] = best[at - 1];
        best[at] = (Candidate){logits[token], token};
    }
    if (k == 1) return best->token;
    double top = best->weight, total = 0;
    for (int i = 0; i < k; i++) best[i].weight = total += exp((best[i].weight - top) / sampler->temperature);
    while (sampler->top_p < 1 && k > 1 && best[k - 2].weight >= sampler->top_p * total) k--;
    int at = 0;
    while (at < k - 1 && best[at].weight < uniform * best[k - 1].weight) at++;
    return best[at].token;
}

int tts_predict(const Predictor *p, const float *opening, int sequences, const Sampler *sampler,
                const double *uniforms, int *codes) {
    const Transformer *m = p->transformer;
    size_t dim = m->dim, wide = p->narrow ? p->narrow->columns : m->dim, vocabulary = p->heads->rows;
    size_t kv = (size_t)m->layer_count * 2 * m->kv_heads * (p->steps + 1) * m->head_dim;
    float *x = malloc(sequences * (2 * dim + 2 * wide + vocabulary + kv) * sizeof *x);
    Candidate *best = malloc(vocabulary * sizeof *best);
    int failed = !x || !best;
    if (!failed) {
        float *input = x + sequences * 2 * dim, *logits = input + sequences * 2 * wide;
        KVCache caches[sequences];
        for (int s = 0; s < sequences; s++) caches[s] = (KVCache){.kv = logits + sequences * vocabulary + s * kv, .capacity = p->steps + 1};
        memcpy(input, opening, sequences * 2 * wide * sizeof *x);
        for (int step = 0, positions = 2; step < p->steps && !failed; step++, positions = 1) {
            if (p->narrow) failed = tts_linear(p->narrow, input, sequences * positions, x);
            else memcpy(x, input, sequences * positions * dim * sizeof *x);
            failed = failed || tts_forward(m, x, caches, sequences, positions);
            for (int s = 0; s < sequences; s++)
                kernel->normalise(x + ((s + 1) * positions - 1) * dim, dim, p->norm, NULL, m->eps, x + s * dim);
            failed = failed || tts_linear(p->heads + step, x, sequences, logits);
            for (int s = 0; s < sequences && !failed; s++) {
                int at = s * p->steps + step;
                codes[at] = draw(logits + s * vocabulary, vocabulary, sampler, uniforms ? uniforms[at] : 0, best);
                const uint16_t *row = p->tables[step] + (codes[at] < 0 ? 0 : codes[at]) * wide;
                for (size_t i = 0; i < wide; i++) input[s * wide + i] = from_bits((uint32_t)row[i] << 16);
                caches[s].length += positions;
            }
        }
    }
    free(x);
    free(best);
    return failed;
}
