/* The convolutions and full attention, compiled for AVX2. */
#ifdef __x86_64__
#include "avx2.h"
#include "attention.h"
#include "direct.h"
#include "winograd.h"

const Convolvers avx2_convolvers = CONVOLVERS;
#endif
