/* The convolutions and full attention, compiled for NEON. */
#ifdef __aarch64__
#include "neon.h"
#include "attention.h"
#include "direct.h"
#include "winograd.h"

const Convolvers neon_convolvers = CONVOLVERS;
#endif
