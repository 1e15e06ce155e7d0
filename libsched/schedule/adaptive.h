/* The adaptive policy, which doc/scheduling.md explains. */
#ifndef SCHEDULE_ADAPTIVE_H
#define SCHEDULE_ADAPTIVE_H

#include "schedule.h"

/* How many numbers the worker should take now; 0 if others would finish them sooner. */
uint64_t adaptive_size(const struct schedule *schedule, const struct schedule_worker *worker,
                       double now);

#endif
