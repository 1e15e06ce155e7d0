#include "process.h"

#include <pthread.h>
#include <stdbool.h>

static bool forked;

static void note_fork(void)
{
    forked = true;
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

/* Every step calls this, so it makes no system call. */
gpusched_status check_process(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (!forked)
        return GPUSCHED_OK;
    return gpusched_fail(GPUSCHED_ERROR_FORKED,
                         "gpusched was used before this process was forked; fork first, or exec");
}
