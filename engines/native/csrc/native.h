/* The library's interface. The structures are mirrored in ../__init__.py. Functions return 0, or 1 if out of memory. */
#pragma once
#include <stdatomic.h>

#include "kernels.h"
#include "pool.h"

typedef struct {
    const float *weight, *bias; /* RMSNorm has no bias; an absent norm has no weight */
} Norm;

typedef struct {
    Norm attention_norm, mlp_norm, q_norm, k_norm;
    Matrix qkv, out, up, down;
    Norm cross_norm; /* if it is there, the layer also attends to each cache's cross_kv */
    Matrix cross_query, cross_out;
    Norm post_attention_norm, post_mlp_norm; /* of each branch's output, before it is added */
    const float *taps; /* [taps][dim] if a convolution takes attention's place; `qkv` then gives two gates and its input */
    int is_local;      /* it has the local window and frequencies */
} Layer;

typedef struct {
    const Layer *layers;
    const float *frequencies; /* [head_dim / 2], or NULL if nothing is turned */
    int layer_count, dim, hidden, heads, kv_heads, head_dim;
    int window; /* 0 for none */
    int adjacent_pairs, activation;
    float eps;
    int bf16_rope; /* their cosines and sines, to bfloat16 */
    const float *local_frequencies; /* NULL if no layer is local */
    int local_window, taps;
    int is_gated;         /* after V, `qkv` gives a sigmoid gate for each head */
    int is_bidirectional; /* a position also sees the later ones of its pass */
} Transformer;

typedef struct {
    float *kv; /* [attention layers][2][kv_heads][capacity][head_dim] */
    int capacity, length, start; /* slot 0 holds position `start` */
    const float *cross_kv;       /* [layers][2][cross_heads][cross_length][head_dim], or NULL */
    int cross_heads, cross_length;
    float *rings; /* [convolution layers][taps][dim], with position p in slot p % taps, or NULL */
} KVCache;

typedef struct {
    const Transformer *transformer;
    const Matrix *narrow, *heads;  /* `narrow` may be NULL; a head for each step */
    const uint16_t *const *tables; /* for each step [vocabulary][width], bfloat16 */
    const float *norm;
    int steps;
} Predictor;

typedef struct {
    double temperature;
    int top_k;
    double top_p;
} Sampler;

#define STRIP 32 /* a convolution's outputs that are interleaved */
#define RUN 8    /* outputs that Winograd's method makes together */
enum { NOTHING, ELU, SNAKE, LEAKY, GATE, GELU, TANH_GELU }; /* GATE reads rows of 2 * inputs: tanh(first half) * sigmoid(second) */

typedef struct {
    const int16_t *weights;               /* [strips][taps or points][inputs / 2][STRIP][2], zero past the edges */
    const float *scales;                  /* [outputs] */
    const float *bias, *frequency, *gain; /* the last two are Snake's */
    const float *spread, *gather;         /* as in winograd.py, if there are points */
    int taps, inputs, outputs, dilation, before, points;
    int lookahead;              /* how far the newest tap looks ahead */
    const float *slope, *shift; /* [inputs], applied before the activation, or NULL; GATE has none */
    float leak;                 /* LEAKY's slope below zero, from 0 to 1 */
    int is_float;               /* a float takes the place of each pair of int16, in the weights and the staged rows */
} Convolution;

typedef struct { /* a pitch is the floats from one row to the next */
    const float *queries;       /* [count][heads * dim] */
    const float *keys, *values; /* [length][heads * dim] */
    const float *bias;          /* [count][length], added to every head's scores, or NULL */
    int query_pitch, pitch, bias_pitch;
    int count, length, heads, dim; /* `dim` is a multiple of STRIP */
    float scale;                   /* of the scores */
} Attention;

/* The name of the nth kernel that this processor can run, best first, or NULL. */
const char *tts_kernel_name(int n);
void tts_use_kernel(int n);

/* weights[rows][columns] into a Matrix's two arrays. */
void tts_pack(const float *weights, int rows, int columns, int8_t *values, uint16_t *scales);

/* y[count][rows] = x[count][columns] times the matrix. */
int tts_linear(const Matrix *matrix, const float *x, int count, float *y);

/* Advance each sequence by `positions`, in place on x[sequences][positions][dim]. The caches must have room. */
int tts_forward(const Transformer *model, float *x, const KVCache *caches, int sequences, int positions);

/* codes[sequences][steps] from opening[sequences][2][width], with a uniform for each unless the sampler is greedy.
 * A code is -1 where its logits were not finite. */
int tts_predict(const Predictor *predictor, const float *opening, int sequences, const Sampler *sampler,
                const double *uniforms, int *codes);

/* Whether the kernel in use comes with convolutions. */
int tts_can_convolve(void);

/* y[count][outputs] from x[count][inputs], plus `residual` if given, which may be `y`. `past` is the inputs before
 * these, [(taps - 1) * dilation][inputs], or NULL for silence. */
int tts_convolve(const Convolution *conv, const float *x, int count, const float *past, const float *residual, float *y);

/* y[count][heads * dim]. It needs a kernel that comes with convolutions. */
int tts_attention(const Attention *attention, float *y);

/* y[count][dim], each row by itself. */
void tts_normalise(const Norm *norm, float eps, const float *x, int count, int dim, float *y);

/* mean[channels] and variance[channels] of x[count][channels]. */
int tts_moments(const float *x, int count, int channels, float *mean, float *variance);

/* Between this library's files. */
#pragma GCC visibility push(hidden)
extern const Kernel *kernel;
void multiply(const Matrix *matrix, Quantised *x, int count, float *y, int accumulate); /* it uses up x */

/* The Quantised slots that each group of a row of activations takes. */
INLINE int terms_of(const Matrix *matrix) { return kernel->is_wide ? 2 : matrix->terms; }

#define TASK_TIMES 240 /* their inputs stay in cache beside a strip of weights */
#define TASK_RUNS 24

typedef struct { /* one slab */
    const Convolution *conv;
    const float *x, *past;
    const float *residual; /* this and `y` start at the slab */
    float *y;
    int16_t *staged;         /* [points, if any][rows][width, then a float] */
    int count, first, times; /* all of x, and the slab's place in it */
    int rows, task_rows;     /* a row is a time, or a run of them */
    int width, depth;        /* the int16 in a staged row, and in one output of a matrix of weights */
    int strips;
} Convolving;

#define TASK_QUERIES 48

typedef struct {
    const Attention *attention;
    float *y;
    void *packed;      /* for each head, its keys and then its values */
    float *scales;     /* for each head, [padded] of its keys and then [dim] of its values */
    int padded, parts; /* the keys, to a multiple of STRIP; the tasks for each head */
    atomic_int *status;
} Attending;
#pragma GCC visibility pop
