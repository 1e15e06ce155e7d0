/* What one run of a job passes on to the next. */
#ifndef SCHEDULE_PAST_H
#define SCHEDULE_PAST_H

#include "schedule.h"

/* A worker's last run in which it had work. Its work counts the job's units of cost. */
struct past_run {
    uint64_t begin, end;  /* of the job */
    struct totals totals; /* no chunks before that run */
    double rate, overhead;
    bool fills_link;
};

/* Zeroed, the job has never run. */
struct past_job {
    struct host_costs host;
    double cost; /* of the whole range, in the latest run */
    struct past_run workers[];
};

/* Once the workers are enlisted: gives them their speeds. */
void past_recall(const struct past_job *past, struct schedule *schedule);

/* Then, what the job's set-up guesses about a worker; 0 for nothing. */
void past_amend(struct schedule *schedule, int worker, double rate, double chunk_seconds);

void past_record(struct past_job *past, const struct schedule *schedule);

#endif
