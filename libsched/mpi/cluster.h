#ifndef MPI_CLUSTER_H
#define MPI_CLUSTER_H

#include "post.h"

struct gpusched_mpi_cluster {
    struct post post;
    gpusched_pool *pool;
    bool spare; /* its list named only cards, and other ranks got them all */
    struct verdict notice;
};

#endif
