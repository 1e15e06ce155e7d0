/* Primes too huge for the table seldom meet a segment. Their multiples, the hits, go into a bitmap
 * in device memory, one window at a time. This kernel marks them there directly, in windows that
 * stay in the L2 cache. */
#pragma once

#include "lattice.cuh"

enum { NO_CLASS = 0xffff };

/* Only odd numbers matter, so h stands for the number 2 h + 1, and multiples are a prime apart. */
struct odd_multiple {
    uint32_t distance;
    uint32_t cofactor; /* its h, modulo 15 but not reduced */
};

/* The first from h on, for a prime above 2^20, as all huge ones are with 48 KiB. Both quotients are
 * scaled down by more than the floats can err, so that they are never too large, and the loop
 * corrects them. */
DEVICE odd_multiple first_odd_multiple(uint64_t h, uint32_t prime)
{
    float reciprocal = __fdividef(0x1.fffffp-1f, (float)prime);
    uint32_t high = (uint32_t)((float)(uint32_t)(h >> 31) * 0x1p17f * reciprocal);
    uint64_t rest = h - ((uint64_t)high * prime << 14);
    uint32_t low = (uint32_t)((float)(uint32_t)(rest >> 16) * 0x1p16f * reciprocal);
    rest -= (uint64_t)low * prime;
    DO_NOT_UNROLL
    for (; rest >= prime; low++)
        rest -= prime;
    bool passed = (uint32_t)rest > prime / 2;
    return {prime / 2 - (uint32_t)rest + (passed ? prime : 0),
            (1 << 14) % 15 * high + low + passed};
}

/* The class of each h within a turn of the wheel, counted from the window's beginning. */
DEVICE void tabulate_classes(const lattice &window, uint16_t *classes)
{
    each_thread([&](uint32_t thread) {
        for (uint32_t offset = thread; offset < window.wheel / 2; offset += HITS_THREADS)
            classes[offset] = NO_CLASS;
    });
    each_thread([&](uint32_t thread) {
        for (uint32_t i = thread; i < window.classes; i += HITS_THREADS)
            classes[class_offset(window, i) / 2] = (uint16_t)i;
    });
}

DEVICE void mark_multiples(const hits_arguments &arguments, const uint16_t *classes,
                           uint32_t reciprocal, uint32_t prime)
{
    const lattice &window = arguments.window;
    uint32_t end = (uint32_t)(window.span / 2), half_wheel = window.wheel / 2;
    uint32_t step = min(prime, end);
    DO_NOT_UNROLL
    for (uint32_t h = first_odd_multiple(window.begin / 2, prime).distance; h < end; h += step) {
        uint32_t bit = __umulhi(h, reciprocal), offset = h - bit * half_wheel;
        if (offset >= half_wheel) {
            offset -= half_wheel;
            bit++;
        }
        if (classes[offset] != NO_CLASS)
            set_bit(arguments.hits, window, classes[offset], bit);
    }
}

DEVICE void mark_word(const hits_arguments &arguments, const uint16_t *classes, uint32_t reciprocal,
                      uint32_t word)
{
    uint32_t first = (uint32_t)arguments.roots.begin + word / LIST_ROW_WORDS * LIST_ROW_NUMBERS +
                     class_offset(arguments.roots, word / WARP % LIST_CLASSES) +
                     word % WARP * LIST_WHEEL;
    for (uint32_t primes = __ldcs(arguments.roots_bitmap + word); primes; primes &= primes - 1)
        mark_multiples(arguments, classes, reciprocal,
                       first + lowest_bit(primes) * WARP * LIST_WHEEL);
}

KERNEL(HITS_THREADS) primes_hits(hits_arguments arguments)
{
    const lattice &window = arguments.window;
    uint16_t *classes = (uint16_t *)shared_memory();
    tabulate_classes(window, classes);
    each_thread([&](uint32_t thread) {
        uint32_t words =
            (uint32_t)((arguments.roots.span - 1) / LIST_ROW_NUMBERS + 1) * LIST_ROW_WORDS;
        uint32_t reciprocal = ~0u / (window.wheel / 2), warp = thread / WARP;
        uint32_t threads = gridDim.x * HITS_THREADS, rounds = (words + threads - 1) / threads;
        /* Low primes wait for memory and high ones for arithmetic: half the warps go downwards. */
        for (uint32_t round = 0; round < rounds; round++) {
            uint32_t word = (warp / 4 % 2 ? rounds - 1 - round : round) * threads +
                            (warp * gridDim.x + blockIdx.x) * WARP + thread % WARP;
            if (word < words)
                mark_word(arguments, classes, reciprocal, word);
        }
    });
}
