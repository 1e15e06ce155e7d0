/* Which workers a known job is worth sharing with. */
#ifndef SCHEDULE_SHARING_H
#define SCHEDULE_SHARING_H

#include "schedule.h"

/* Under `adaptive`, once the ledger holds a job that earlier runs have timed: makes the workers
 * stand by that would save less time than they cost. */
void sharing_choose(struct schedule *schedule);

/* After a run: whether the worker should have its link to itself in the next. */
bool sharing_fills_link(const struct schedule *schedule, const struct schedule_worker *worker);

/* The best measured among the workers of this one's kind, or NULL if none is measured. */
const struct schedule_worker *sharing_peer(const struct schedule *schedule,
                                           const struct schedule_worker *worker);

#endif
