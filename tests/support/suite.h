/* CUnit tests that register themselves. Each runs in a process of its own, so it may set the
 * environment, fork, or leave a simulated card hung. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <CUnit/CUnit.h>
#include <stdint.h>

void suite_add(const char *name, void (*test)(void));

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        suite_add(#name, name);                                                                    \
    }                                                                                              \
    static void name(void)

/* Ends a test that cannot run here. */
__attribute__((noreturn)) void skip(const char *reason);

/* Assertions that show what they saw. REQUIRE ends the test when it fails. */
#define CHECK(condition) CU_ASSERT(condition)
#define REQUIRE(condition) ((condition) ? (void)CU_PASS_ONCE() : require_failed(#condition, HERE))
#define CHECK_EQUAL(actual, expected) check_equal(actual, expected, #actual, HERE)
#define CHECK_BETWEEN(actual, low, high) check_between(actual, low, high, #actual, HERE)
#define CHECK_CONTAINS(text, part) check_contains(text, part, HERE)

#define HERE __FILE__, __LINE__
#define CU_PASS_ONCE() CU_assertImplementation(CU_TRUE, __LINE__, "", __FILE__, "", CU_FALSE)
__attribute__((noreturn)) void require_failed(const char *what, const char *file, int line);
void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, int line);
void check_between(double actual, double low, double high, const char *what, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* The next number of the sequence that `seed` stands for (SplitMix64). */
static inline uint64_t random_next(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* A number of any length from 1 to 64 bits. */
static inline uint64_t random_magnitude(uint64_t *seed)
{
    unsigned shift = (unsigned)(random_next(seed) % 64);
    return random_next(seed) >> shift;
}

#endif
