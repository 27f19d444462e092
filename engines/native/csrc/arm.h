/* What a 64-bit ARM processor offers beyond NEON. */
#pragma once

#if defined(__linux__)
#include <sys/auxv.h>
static inline int has_dotprod(void) { return getauxval(AT_HWCAP) >> 20 & 1; /* HWCAP_ASIMDDP */ }
static inline int has_i8mm(void) { return getauxval(AT_HWCAP2) >> 13 & 1; /* HWCAP2_I8MM */ }

#elif defined(__APPLE__)
#include <sys/sysctl.h>
static inline int has_dotprod(void) { return 1; }

static inline int has_i8mm(void) {
    int value = 0;
    size_t size = sizeof value;
    return !sysctlbyname("hw.optional.arm.FEAT_I8MM", &value, &size, NULL, 0) && value;
}

#else
static inline int has_dotprod(void) { return 0; }
static inline int has_i8mm(void) { return 0; }
#endif
