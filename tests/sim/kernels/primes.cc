/* The prime kernels on simulated cards. With `emulate`, a card runs their own source on the host.
 * Otherwise libprimesieve stands in for the sieve, which is far quicker high up. */
#include "host_block.h"

#include "primes/cuda/kernels/bins.cuh"
#include "primes/cuda/kernels/gaps.cuh"
#include "primes/cuda/kernels/hits.cuh"
#include "primes/cuda/kernels/listing.cuh"
#include "primes/cuda/kernels/sieve.cuh"
#include "primes/cuda/kernels/tables.cuh"
#include "primes/cuda/kernels/trial.cuh"
#include "primes/cuda/kernels/tuplets.cuh"

#include <cstring>
#include <deque>
#include <fcntl.h>
#include <primesieve.hpp>
#include <string>
#include <sys/file.h>
#include <unistd.h>

namespace
{

constexpr double SIEVE_RATE = 1e13, TRIAL_RATE = 1e10;

bool emulates(const sim_launch *launch)
{
    return sim_card_setting(launch->card, "emulate") != nullptr;
}

void mark(const lattice &numbers, uint32_t *bitmap, uint64_t prime)
{
    mark_prime({numbers, 0, bitmap, nullptr}, prime);
}

template <typename Visit> void visit_primes(const lattice &numbers, Visit visit)
{
    constexpr uint64_t LARGEST_PRIME = 18446744073709551557U;
    uint64_t last = numbers.begin + (numbers.span - 1);
    primesieve::iterator primes(numbers.begin, last); /* even, so it is never itself a prime */
    for (uint64_t prime = numbers.begin;
         prime < LARGEST_PRIME && (prime = primes.next_prime()) <= last;)
        visit(prime);
}

void look_up(const lattice &numbers, uint32_t *bitmap, found *result, bool sum)
{
    if (!bitmap && !sum) {
        result->count +=
            primesieve::count_primes(numbers.begin, numbers.begin + (numbers.span - 1));
        return;
    }
    visit_primes(numbers, [&](uint64_t prime) {
        result->count++;
        result->sum += prime;
        if (bitmap)
            mark(numbers, bitmap, prime);
    });
}

/* With SIM_MEMO, a directory, processes that ask for the same count share one computation. */
void look_up_once(const lattice &numbers, found *result, bool sum)
{
    const char *directory = getenv("SIM_MEMO");
    found answer = {};
    int file = -1;
    if (directory) {
        std::string path = std::string(directory) + "/" + std::to_string(numbers.begin) + "+" +
                           std::to_string(numbers.span) + (sum ? ".sum" : ".count");
        file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
        flock(file, LOCK_EX);
    }
    if (file < 0 || read(file, &answer, sizeof answer) != sizeof answer) {
        look_up(numbers, nullptr, &answer, sum);
        if (file >= 0 && pwrite(file, &answer, sizeof answer, 0) != sizeof answer)
            abort();
    }
    if (file >= 0)
        close(file);
    result->count += answer.count;
    result->sum += answer.sum;
}

double run_sieve(sim_launch *launch)
{
    const auto &arguments = *static_cast<const sieve_arguments *>(launch->arguments);
    const lattice &numbers = arguments.segments.lattice;
    if (emulates(launch)) {
        emulate(primes_sieve, launch);
    } else {
        size_t rows = (numbers.span - 1) / ROW_BITS / numbers.wheel + 1;
        if (arguments.bitmap)
            memset(arguments.bitmap, 0, rows * numbers.classes * ROW_BYTES);
        if (arguments.found && arguments.bitmap)
            look_up(numbers, arguments.bitmap, arguments.found, arguments.sum);
        else if (arguments.found)
            look_up_once(numbers, arguments.found, arguments.sum);
    }
    if (arguments.found && sim_card_setting(launch->card, "wrong_sum"))
        arguments.found->sum ^= 1 << 20;
    return static_cast<double>(numbers.span) / SIEVE_RATE;
}

double run_tuplets(sim_launch *launch)
{
    static const uint64_t widths[] = {0, 0, 2, 6, 8, 12, 16};
    const auto &arguments = *static_cast<const tuplet_arguments *>(launch->arguments);
    const lattice &numbers = arguments.sieve.segments.lattice;
    std::deque<uint64_t> latest(arguments.member_count);
    if (emulates(launch))
        emulate(primes_tuplets, launch);
    else
        visit_primes(numbers, [&](uint64_t prime) {
            latest.pop_front();
            latest.push_back(prime);
            if (prime - latest[0] == widths[latest.size()] && latest[0] >= arguments.least_first)
                append(arguments.list, latest[0], prime);
        });
    return static_cast<double>(numbers.span) / SIEVE_RATE;
}

double run_gaps(sim_launch *launch)
{
    const auto &arguments = *static_cast<const gap_arguments *>(launch->arguments);
    uint64_t before = 0;
    if (emulates(launch))
        emulate(primes_gaps, launch);
    else
        visit_primes(arguments.lattice, [&](uint64_t prime) {
            if (prime - before >= arguments.least_length && before >= arguments.least_first &&
                prime >= arguments.least_last)
                append(arguments.list, before, prime);
            before = prime;
        });
    return 0;
}

double run_trial(sim_launch *launch)
{
    const auto &arguments = *static_cast<const trial_arguments *>(launch->arguments);
    emulate(primes_trial, launch);
    return static_cast<double>(arguments.lattice.span) / TRIAL_RATE;
}

template <auto kernel> double always(sim_launch *launch)
{
    emulate(kernel, launch);
    return 0;
}

template <auto kernel> double if_emulating(sim_launch *launch)
{
    return emulates(launch) ? always<kernel>(launch) : 0;
}

/* Only emulated kernels read the lists of primes that the sieve makes for itself. */
template <auto kernel> double unless_table(sim_launch *launch)
{
    bool is_table = static_cast<const list_arguments *>(launch->arguments)->format == FORMAT_U32;
    return is_table ? if_emulating<kernel>(launch) : always<kernel>(launch);
}

/* They never change, and take longer than most tests' ranges. */
double run_patterns(sim_launch *launch)
{
    if (!emulates(launch))
        return 0;
    uint32_t *patterns = static_cast<const pattern_arguments *>(launch->arguments)->patterns;
    static const std::vector<uint32_t> computed = [&] {
        emulate(primes_patterns, launch);
        return std::vector<uint32_t>(patterns, patterns + PATTERN_WORDS);
    }();
    std::copy(computed.begin(), computed.end(), patterns);
    return 0;
}

__attribute__((constructor)) void register_kernels()
{
    sim_register("primes_patterns", sizeof(pattern_arguments), run_patterns);
    sim_register("primes_entries", sizeof(segments), if_emulating<primes_entries>);
    sim_register("primes_hits", sizeof(hits_arguments), if_emulating<primes_hits>);
    sim_register("primes_sort_hits", sizeof(bin_arguments), if_emulating<primes_sort_hits>);
    sim_register("primes_mark_tiles", sizeof(bin_arguments), if_emulating<primes_mark_tiles>);
    sim_register("primes_sieve", sizeof(sieve_arguments), run_sieve);
    sim_register("primes_measure", sizeof(list_arguments), unless_table<primes_measure>);
    sim_register("primes_list", sizeof(list_arguments), unless_table<primes_list>);
    sim_register("primes_copy", sizeof(copy_arguments), always<primes_copy>);
    sim_register("primes_trial", sizeof(trial_arguments), run_trial);
    sim_register("primes_tuplets", sizeof(tuplet_arguments), run_tuplets);
    sim_register("primes_gaps", sizeof(gap_arguments), run_gaps);
}

} // namespace
