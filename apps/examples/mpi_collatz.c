/* Finds the longest Collatz chain that starts below a million, on every rank's workers.
 *
 *     mpicc mpi_collatz.c $(pkg-config --cflags --libs gpusched-mpi) -o mpi_collatz
 *     mpirun -n 4 ./mpi_collatz
 *
 * To use the cards, set job.gpu as in the other examples and drop the device list. */
#include <gpusched_mpi.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct chain {
    uint64_t start, steps;
};

static void keep_longer(void *into, const void *from, void *user)
{
    (void)user;
    struct chain *best = into;
    const struct chain *other = from;
    if (other->steps > best->steps || (other->steps == best->steps && other->start < best->start))
        *best = *other;
}

static int search(const gpusched_chunk *chunk, void *user)
{
    for (uint64_t start = chunk->first; start < chunk->first + chunk->count; start++) {
        struct chain chain = {start, 0};
        for (uint64_t n = start; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
            chain.steps++;
        keep_longer(chunk->result, &chain, user);
    }
    return 0;
}

static int commit(const gpusched_chunk *chunk, void *best)
{
    keep_longer(best, chunk->result, NULL);
    return 0;
}

static void print_result(const struct chain *best, const gpusched_report *report)
{
    char *table = gpusched_report_table(report, NULL);
    printf("%" PRIu64 " takes %" PRIu64 " steps\n%s", best->start, best->steps, table ? table : "");
    free(table);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct chain best = {0};
    gpusched_job job = GPUSCHED_JOB_INIT;
    job.begin = 1;
    job.end = 1000000;
    job.cpu = search;
    job.result_size = sizeof best;
    job.commit = commit;
    job.user = job.total = &best;
    job.total_size = sizeof best;
    job.merge = keep_longer;
    job.repeatable = 1;

    gpusched_options options = GPUSCHED_OPTIONS_INIT;
    options.devices = "cpu";
    gpusched_mpi_cluster *cluster;
    gpusched_report *report = NULL;
    gpusched_status status = gpusched_mpi_open(MPI_COMM_WORLD, &options, &cluster);
    if (status == GPUSCHED_OK)
        status = gpusched_mpi_run(cluster, &job, &report);
    if (rank == 0 && status == GPUSCHED_OK)
        print_result(&best, report);
    else if (rank == 0)
        fprintf(stderr, "%s\n", gpusched_last_error());

    gpusched_report_free(report);
    gpusched_mpi_close(cluster);
    MPI_Finalize();
    return status == GPUSCHED_OK && best.start == 837799 && best.steps == 524 ? 0 : 1;
}
