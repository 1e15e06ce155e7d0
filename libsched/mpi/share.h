/* Shares a node's cards out among its ranks. Pure logic. */
#ifndef MPI_SHARE_H
#define MPI_SHARE_H

/* `lists` holds each rank's devices, as gpusched_expand_devices spells them, end to end with their
 * terminators. Returns the cards that fall to `rank`, each with all the partitions that it named
 * of them, as a list to be freed; NULL if memory ran out. */
char *share_cards(const char *lists, int ranks, int rank);

#endif
