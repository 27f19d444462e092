/* The convolutions and full attention, compiled for AVX-512 VNNI. */
#ifdef __x86_64__
#include "avx512.h"
#include "attention.h"
#include "direct.h"
#include "winograd.h"

const Convolver vnni_convolvers[] = {{stage_times, multiply_taps}, {stage_runs, multiply_points}, {pack_head, attend_queries}};
#endif
