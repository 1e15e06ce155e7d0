/* What the ranks of the command tell each other outside a run. MPI's default error handler ends
 * the job when a call fails, so no call here returns an error. */
#ifndef PRIMES_MULTIGPU_MPI_RANKS_H
#define PRIMES_MULTIGPU_MPI_RANKS_H

#include <gpusched_mpi.h>

int rank_in(MPI_Comm communicator);
int size_of(MPI_Comm communicator);

/* Collective. Sleeps until every rank has come, and returns the highest of their numbers. */
int highest_of_all(int number);

/* Collective. The first rank that failed explains why, and all return its exit code. */
int explain_once(gpusched_status status);

/* Collective. A copy, to be freed, of the text that `root` passes. */
char *text_from(MPI_Comm communicator, int root, const char *text);

/* Ends the job if an allocation failed. */
void *or_abort(void *allocated);

/* Collective; returns an exit code. argv[0] is the subcommand. */
int validate_allocation(int argc, char **argv);

#endif
