/* The convolutions and full attention, compiled for AVX2. */
#ifdef __x86_64__
#include "avx2.h"
#include "attention.h"
#include "direct.h"
#include "winograd.h"

const Convolver avx2_convolvers[] = {{stage_times, multiply_taps}, {stage_runs, multiply_points}, {pack_head, attend_queries}};
#endif
