/* Fuzzes the checkpoint reader, also behind a right checksum. A refusal must change nothing, and
 * accepted ranges must lie in the job, on its grain. */
#include "run/checkpoint.c" // NOLINT(bugprone-suspicious-include): for its checksum

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { BEGINS = 100, ENDS = 1005, GRAIN_SIZE = 10, UNTOUCHED = 7 };

static void try_bytes(const uint8_t *bytes, size_t size)
{
    uint64_t total = UNTOUCHED;
    struct ranges done = {0};
    const gpusched_job job = {.begin = BEGINS,
                              .end = ENDS,
                              .grain = GRAIN_SIZE,
                              .name = "job",
                              .checkpoint = "file",
                              .total = &total,
                              .total_size = sizeof total};
    if (checkpoint_decode(&job, bytes, size, &done) && (total != UNTOUCHED || done.count))
        abort();
    for (const struct range *range = done.items; done.count && range < done.items + done.count;
         range++)
        if (range->begin < BEGINS || range->end > ENDS || range->begin >= range->end ||
            range->begin % GRAIN_SIZE || (range->end % GRAIN_SIZE && range->end != ENDS))
            abort();
    ranges_free(&done);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_bytes(data, size);
    uint8_t *sealed = malloc(size + WORD);
    if (!sealed)
        abort();
    put_word(mempcpy(sealed, data, size), crc32_of(data, size));
    try_bytes(sealed, size + WORD);
    free(sealed);
    return 0;
}
