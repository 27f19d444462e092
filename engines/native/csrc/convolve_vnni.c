/* The convolutions and full attention, compiled for AVX-512 VNNI. */
#ifdef __x86_64__
#include "avx512.h"
#include "attention.h"
#include "direct.h"
#include "winograd.h"

const Convolvers vnni_convolvers = CONVOLVERS;
#endif
