/* What an x86-64 processor offers and its system allows. __builtin_cpu_supports would do, but under zig it links to a
 * stub that denies everything. */
#pragma once
#include <cpuid.h>

#define AVX_REGISTERS 0x06    /* in XCR0: XMM and YMM */
#define AVX512_REGISTERS 0xe6 /* those, the masks and ZMM */

typedef struct {
    unsigned a, b, c, d;
} Leaf;

/* All zero if the processor has no such leaf. */
static inline Leaf cpu_leaf(unsigned number) {
    Leaf leaf = {0};
    __get_cpuid_count(number, 0, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
    return leaf;
}

static inline int has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* Instructions fault unless the system saves their registers when it switches threads. */
static inline int system_saves(unsigned registers) {
    if (!has_all(cpu_leaf(1).c, bit_OSXSAVE)) return 0;
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return has_all(low, registers);
}

static inline int has_avx2_and_fma(void) {
    return system_saves(AVX_REGISTERS) && has_all(cpu_leaf(1).c, bit_AVX | bit_FMA) && has_all(cpu_leaf(7).b, bit_AVX2);
}

static inline int has_avx512_vnni(void) {
    if (!has_avx2_and_fma() || !system_saves(AVX512_REGISTERS)) return 0;
    Leaf leaf = cpu_leaf(7);
    return has_all(leaf.b, bit_AVX512F | bit_AVX512BW) && has_all(leaf.c, bit_AVX512VNNI);
}
