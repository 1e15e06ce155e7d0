#include "suite.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77, MOST_TESTS = 256 };

static struct {
    const char *name;
    void (*run)(void);
} tests[MOST_TESTS];
static int test_count;

void suite_add(const char *name, void (*test)(void))
{
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

void skip(const char *reason)
{
    puts(reason);
    fflush(stdout);
    _Exit(EXIT_SKIPPED);
}

__attribute__((format(printf, 4, 5))) static void record(int passed, const char *file, int line,
                                                         const char *format, ...)
{
    char text[2048] = "";
    if (!passed) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
    }
    CU_assertImplementation(passed, (unsigned)line, text, file, "", CU_FALSE);
}

void require_failed(const char *what, const char *file, int line)
{
    CU_assertImplementation(CU_FALSE, (unsigned)line, what, file, "", CU_TRUE);
    abort();
}

void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, int line)
{
    record(actual == expected, file, line, "%s is %" PRIu64 ", not %" PRIu64, what, actual,
           expected);
}

void check_between(double actual, double low, double high, const char *what, const char *file,
                   int line)
{
    record(actual >= low && actual <= high, file, line, "%s is %g, outside [%g, %g]", what, actual,
           low, high);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    record(text && strstr(text, part), file, line, "\"%s\" lacks \"%s\"", text ? text : "(null)",
           part);
}

static int run_one(int index)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_add_test(CU_add_suite("gpusched", NULL, NULL), tests[index].name, tests[index].run);
    CU_basic_run_tests();
    int passed = CU_get_number_of_failures() == 0 && CU_get_number_of_asserts() > 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* With no argument lists the tests; with a name runs that one. */
int main(int argc, char **argv)
{
    for (int i = 0; i < test_count; i++) {
        if (argc == 1)
            puts(tests[i].name);
        else if (strcmp(argv[1], tests[i].name) == 0)
            return run_one(i);
    }
    if (argc > 1)
        fprintf(stderr, "no test is named %s\n", argv[1]);
    return argc > 1 ? EXIT_FAILURE : EXIT_SUCCESS;
}
