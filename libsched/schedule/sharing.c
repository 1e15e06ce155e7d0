/* Workers that take one chunk each and end together need
 *
 *     (work + sum of rate * overhead) / sum of rate
 *
 * seconds. Each one more costs the host a thread to wake, a launch and a commit, which overlap with
 * little in a job that short. So workers join, the fastest first, while they save more than that.
 */
#include "sharing.h"

#include <math.h>

static const double WAKE_SECONDS = 5e-6;
static const double MOST_KERNEL_PART = 0.8; /* of the time, for a worker that is to fill its link */

const struct schedule_worker *sharing_peer(const struct schedule *schedule,
                                           const struct schedule_worker *worker)
{
    const struct schedule_worker *peer = NULL;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *other = &schedule->workers[i];
        if (other->live && other->speed.gpu == worker->speed.gpu &&
            other->speed.proven > (peer ? peer->speed.proven : 0))
            peer = other;
    }
    return peer;
}

/* ---- Workers on one link ---- */

/* Whether it is the largest on its link, and its kernels could have done the work of them all in
 * the time that it was busy. */
bool sharing_fills_link(const struct schedule *schedule, const struct schedule_worker *worker)
{
    if (!worker->link || worker->kernel_seconds == 0)
        return false;
    double work = 0;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *other = &schedule->workers[i];
        if (other->link != worker->link)
            continue;
        if (other->nominal > worker->nominal ||
            (other->nominal == worker->nominal && other < worker))
            return false;
        work += other->totals.work;
    }
    double alone = worker->kernel_seconds * work / worker->totals.work;
    return alone < MOST_KERNEL_PART * worker->totals.seconds;
}

/* The others would only contend for the link, and each fetch the WHOLE arrays again. */
static void leave_link_to(struct schedule *schedule, const struct schedule_worker *worker)
{
    for (int i = 0; i < schedule->worker_count; i++)
        if (&schedule->workers[i] != worker && schedule->workers[i].live &&
            schedule->workers[i].link == worker->link)
            schedule_stand_by(schedule, i);
}

/* ---- Workers that repay their cost ---- */

struct candidate {
    int index;
    double rate, overhead;
};

/* A worker that stands by is not measured again, so one bad timing must not be enough to leave it
 * out. It is judged by its hardware if that promises more. */
static struct candidate candidate_of(const struct schedule *schedule, int index,
                                     const struct schedule_worker *peer)
{
    const struct schedule_worker *worker = &schedule->workers[index];
    double by_hardware = peer->speed.rate * worker->nominal / peer->nominal;
    return (struct candidate){index, fmax(worker->speed.rate, by_hardware),
                              fmin(worker->speed.overhead, peer->speed.overhead)};
}

/* Lists the measured workers, those first that would end the job soonest alone. */
static int list_candidates(const struct schedule *schedule, double work, struct candidate *list)
{
    const struct schedule_worker *peers[2] = {0}; /* of cores, and of GPUs */
    int count = 0;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *worker = &schedule->workers[i], **peer;
        peer = &peers[worker->speed.gpu];
        if (!worker->live || worker->standby || worker->speed.rate == 0 ||
            (!*peer && !(*peer = sharing_peer(schedule, worker))))
            continue;
        struct candidate next = candidate_of(schedule, i, *peer);
        double alone = next.overhead + work / next.rate;
        int at = count++;
        for (; at > 0 && list[at - 1].overhead + work / list[at - 1].rate > alone; at--)
            list[at] = list[at - 1];
        list[at] = next;
    }
    return count;
}

static double joining_seconds(const struct schedule *schedule, int index)
{
    double launch = schedule->workers[index].speed.gpu ? schedule->host.launch : 0;
    return WAKE_SECONDS + launch + schedule->host.commit;
}

void sharing_choose(struct schedule *schedule)
{
    if (schedule->policy != GPUSCHED_POLICY_ADAPTIVE || schedule->known_seconds == 0 ||
        schedule->ledger.waiting < schedule->total || schedule->active < 2)
        return;
    struct candidate list[schedule->worker_count];
    for (int i = 0; i < schedule->worker_count && schedule->streaming; i++)
        if (schedule->workers[i].fills_link && schedule->workers[i].live &&
            !schedule->workers[i].standby)
            leave_link_to(schedule, &schedule->workers[i]);
    double work = (double)schedule->total, rate = 0, seconds = INFINITY;
    int count = list_candidates(schedule, work, list);
    for (const struct candidate *next = list; next < list + count; next++) {
        double with_it = (work + next->rate * next->overhead) / (rate + next->rate);
        if (seconds - with_it < joining_seconds(schedule, next->index)) {
            schedule_stand_by(schedule, next->index);
            continue;
        }
        work += next->rate * next->overhead;
        rate += next->rate;
        seconds = with_it;
    }
}
