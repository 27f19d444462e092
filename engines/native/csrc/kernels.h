/* What every processor's kernel provides. Weights and activations are int8, with a scale per GROUP values. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "pool.h"

#define GROUP 32             /* columns that share a scale */
#define PANEL 16             /* weight rows that are interleaved */
#define BLOCK (GROUP * PANEL) /* bytes */
#define PREFETCH 3072        /* bytes ahead */
#define STREAMS 4
#define INLINE static inline __attribute__((always_inline))

typedef struct {
    const int8_t *values;   /* [panels][groups][GROUP / 4][PANEL][4], zero past the edges */
    const uint16_t *scales; /* [panels][groups][PANEL], bfloat16 */
    const float *bias;      /* [rows], or NULL */
    int rows, columns;
    int terms; /* int8 rows that a row of activations becomes: the second holds what rounding the first lost */
} Matrix;

typedef struct { /* one group of one row of activations */
    int8_t values[GROUP];
    float scale;
    int32_t offset; /* -128 times their sum, for kernels that need unsigned weights */
} Quantised;

typedef enum { GELU_TANH, SWIGLU, GELU_EXACT } Activation;

typedef struct {
    Task *stage, *multiply;
} Convolver;

typedef struct {
    Convolver direct, winograd, attention;
    int operand_bytes; /* of what they stage: int16, or float32 */
} Convolvers;

typedef struct {
    const char *name;
    int (*supported)(void);
    int is_wide; /* it keeps a row of activations in 16 bits, in the room of two terms */
    /* One panel times x[count][groups], into y[count][PANEL]. A row's result never depends on `count`. */
    void (*panel)(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, int count, float *y);
    /* The rest are described in rows.h. */
    void (*quantise)(const float *x, int n, int terms, Quantised *out);
    void (*normalise)(const float *x, int n, const float *weight, const float *bias, float eps, float *out);
    void (*activate)(float *x, int n, Activation kind);
    void (*attend)(const float *q, const float *keys, const float *values, int length, int dim, float *out);
    /* STREAMS panels, each `apart` scales after the last, times one row, into y[STREAMS][terms][PANEL], exactly as
     * `panel` would. A core reads memory a quarter faster from several places than from one. May be NULL. */
    void (*streams)(const int8_t *values, const uint16_t *scales, size_t apart, int groups, const Quantised *x, int terms,
                    float *y);
    /* Rearrange x[count][groups] in place for `panel`, which is then given rows from an even one on. May be NULL. */
    void (*pair_rows)(Quantised *x, int count, int groups);
    const Convolvers *convolvers; /* may be NULL */
} Kernel;

extern const Kernel plain_kernel, avx2_kernel, vnni_kernel, neon_kernel, dotprod_kernel, i8mm_kernel;
extern const Convolvers avx2_convolvers, vnni_convolvers, neon_convolvers;

INLINE int groups_of(int columns) { return (columns + GROUP - 1) / GROUP; }
INLINE int smaller(int a, int b) { return a < b ? a : b; }

INLINE float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, 4);
    return value;
}

INLINE int32_t word_at(const void *bytes) {
    int32_t word;
    memcpy(&word, bytes, 4);
    return word;
}

typedef struct { /* the weights to ask memory for, while a panel's are multiplied */
    const int8_t *at;
    size_t step; /* for each 64 bytes of the panel */
} Ahead;

/* Several passes over a panel each fetch their share of the next, so that memory is busy throughout. */
INLINE Ahead ahead_of(const int8_t *values, int groups, int pass, int passes) {
    if (passes == 1) return (Ahead){values + PREFETCH, 64};
    size_t bytes = (size_t)groups * BLOCK;
    return (Ahead){values + bytes + bytes * pass / passes, (64 + passes - 1) / passes};
}

INLINE void fetch(Ahead *ahead) {
    __builtin_prefetch(ahead->at, 0, 2);
    ahead->at += ahead->step;
}

/* Define `panel` from a `tile` of up to `most` rows, specialised for each count so that sums stay in registers.
 * A row takes `slots` Quantised for each group. */
#define PANEL_FROM_TILES(most, slots) \
    TARGET static void panel(const int8_t *values, const uint16_t *scales, int groups, const Quantised *x, \
                             int count, float *y) { \
        int passes = count / most + (count % most + 3) / 4; \
        for (int pass = 0; pass < passes; pass++) { \
            int rows = count >= most ? most : smaller(count, 4); \
            Ahead ahead = ahead_of(values, groups, pass, passes); \
            if (rows == most) tile(values, scales, groups, x, most, ahead, y); \
            else if (most > 4 && rows == 4) tile(values, scales, groups, x, 4, ahead, y); \
            else if (most > 3 && rows == 3) tile(values, scales, groups, x, 3, ahead, y); \
            else if (most > 2 && rows == 2) tile(values, scales, groups, x, 2, ahead, y); \
            else tile(values, scales, groups, x, 1, ahead, y); \
            count -= rows, x += rows * slots * groups, y += rows * PANEL; \
        } \
    }
