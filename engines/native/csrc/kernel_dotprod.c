/* NEON with the dot product, as on a Raspberry Pi 5 and an M1. */
#ifdef __aarch64__
#ifdef __clang__
#define TARGET __attribute__((target("dotprod")))
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#include "arm.h"
#include "dotprod.h"

PANEL_FROM_TILES(3, 2)
const Kernel dotprod_kernel = {"neon-dotprod", has_dotprod, 1, panel, split, normalise, activate, attend,
                               .convolvers = &neon_convolvers};
#endif
