/* Living in someone else's program. */
#include "sim_support.h"

#include <cuda.h>
#include <gpusched_devices.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Returns the team's size. */
static int expect_every_gpu_works(gpusched_policy policy)
{
    gpusched_pool *pool = open_pool("gpu,cpu:2");
    struct audit audit;
    gpusched_report *report;
    audit_init_gpu(&audit, 0, 1000000000, 0.1);
    audit.job.policy = policy;
    audit.job.name = "sum";
    audit.job.checkpoint = policy == GPUSCHED_POLICY_STATIC ? "saved" : NULL;
    audit.job.cpu = policy == GPUSCHED_POLICY_STATIC ? audit_cpu : NULL;
    CHECK_EQUAL(gpusched_run(pool, &audit.job, &report), GPUSCHED_OK);
    for (int i = 0; i < 4; i++)
        CHECK(report->workers[i]->numbers > 0);
    int threads = report->threads;
    audit_expect_whole(&audit);
    gpusched_report_free(report);
    gpusched_pool_close(pool);
    return threads;
}

TEST(one_thread_drives_every_gpu)
{
    restart_with("OMP_THREAD_LIMIT", "1", __func__);
    simulate("count=4");
    CHECK(expect_every_gpu_works(GPUSCHED_POLICY_ADAPTIVE) == 1);
    CHECK(expect_every_gpu_works(GPUSCHED_POLICY_STATIC) == 1);
}

TEST(a_cpu_worker_without_a_thread_steps_in_when_the_gpus_are_gone)
{
    restart_with("OMP_THREAD_LIMIT", "2", __func__);
    simulate("count=2,fault=lost,after=2");
    gpusched_pool *pool = open_pool("gpu,cpu:2");
    struct audit audit;
    audit_init_gpu(&audit, 0, 1000000000, 10);
    CHECK_EQUAL(gpusched_run(pool, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
    gpusched_pool_close(pool);
}

TEST(a_dynamic_team_drives_every_gpu)
{
    restart_with("OMP_DYNAMIC", "true", __func__);
    simulate("count=4");
    CHECK(omp_get_dynamic());
    expect_every_gpu_works(GPUSCHED_POLICY_ADAPTIVE);
    expect_every_gpu_works(GPUSCHED_POLICY_STATIC);
}

TEST(runs_from_inside_a_parallel_region_take_turns)
{
    simulate("count=2");
    struct audit audits[3];
    gpusched_status statuses[3];
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 3; i++) {
        audit_init_gpu(&audits[i], (uint64_t)i, 1000000, 0.02);
        statuses[i] = gpusched_run(NULL, &audits[i].job, NULL);
    }
    for (int i = 0; i < 3; i++) {
        CHECK_EQUAL(statuses[i], GPUSCHED_OK);
        audit_expect_whole(&audits[i]);
    }
}

static pthread_barrier_t both_running;

static int meet_once(const gpusched_chunk *chunk, void *user)
{
    if (chunk->first == 0)
        pthread_barrier_wait(&both_running);
    return audit_gpu(chunk, user);
}

static void *run_audit(void *user)
{
    struct audit *audit = user;
    audit->violations += gpusched_run(audit->pool, &audit->job, NULL) != GPUSCHED_OK;
    return NULL;
}

TEST(two_pools_run_at_once_and_may_share_a_card)
{
    simulate("count=3");
    struct audit audits[2];
    pthread_t threads[2];
    pthread_barrier_init(&both_running, NULL, 2);
    for (int i = 0; i < 2; i++) {
        audit_init_gpu(&audits[i], 0, 1000000, 0.05);
        audits[i].job.gpu = meet_once;
        audits[i].pool = open_pool(i ? "0-1" : "1-2");
        REQUIRE(pthread_create(&threads[i], NULL, run_audit, &audits[i]) == 0);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        audit_expect_whole(&audits[i]);
        gpusched_pool_close(audits[i].pool);
    }
}

static int run_again(const gpusched_chunk *chunk, void *user)
{
    return (int)gpusched_run(chunk->worker->pool, user, NULL);
}

TEST(a_run_from_its_own_callback_is_an_error_not_a_deadlock)
{
    simulate("count=2");
    gpusched_job job = {.size = sizeof job, .end = 2, .gpu = run_again, .user = &job};
    CHECK_FAILS(gpusched_run(NULL, &job, NULL), GPUSCHED_ERROR_WORKER, "cannot use the pool");
}

TEST(use_after_fork_is_an_error_not_a_hang)
{
    simulate("count=2");
    gpusched_pool *pool = open_pool("gpu"), *other;
    struct audit audit;
    audit_init_gpu(&audit, 0, 1000, 0);
    CHECK_EQUAL(gpusched_run(pool, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
    pid_t child = fork();
    if (child == 0) {
        gpusched_inventory *inventory;
        bool refused = gpusched_run(pool, &audit.job, NULL) == GPUSCHED_ERROR_FORKED &&
                       gpusched_pool_open(NULL, &other) == GPUSCHED_ERROR_FORKED &&
                       gpusched_inventory_take(&inventory) == GPUSCHED_ERROR_FORKED;
        gpusched_pool_close(pool);
        _exit(!refused);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    gpusched_pool_close(pool);
}

TEST(the_callers_context_and_other_cards_are_left_alone)
{
    simulate("count=4");
    CUcontext own;
    REQUIRE(!cuInit(0) && !cuDevicePrimaryCtxRetain(&own, 3) && !cuCtxSetCurrent(own));
    gpusched_inventory *inventory;
    REQUIRE(gpusched_inventory_take(&inventory) == GPUSCHED_OK);
    gpusched_inventory_free(inventory);
    gpusched_pool *pool = open_pool("1,2@16");
    CHECK(sim_current_card() == 3);
    struct audit audit;
    audit_init_gpu(&audit, 0, 1000, 0);
    CHECK_EQUAL(gpusched_run(pool, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
    int strays = 0;
#pragma omp parallel num_threads(2) reduction(+ : strays)
    strays += sim_current_card() != (omp_get_thread_num() == 0 ? 3 : -1);
    gpusched_pool_close(pool);
    CHECK(strays == 0 && sim_current_card() == 3 && sim_contexts_created(0) == 0);
}

static CUcontext first_context;

static int commit_on_first_card(const gpusched_chunk *chunk, void *user)
{
    return cuCtxSetCurrent(first_context) || audit_commit(chunk, user);
}

TEST(a_commit_may_switch_cards)
{
    simulate("count=2");
    REQUIRE(!cuInit(0) && !cuDevicePrimaryCtxRetain(&first_context, 0));
    struct audit audit;
    audit_init_gpu(&audit, 0, 1000, 0.05);
    audit.job.commit = commit_on_first_card;
    audit.job.repeatable = 0;
    CHECK_EQUAL(gpusched_run(NULL, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
}

static int note_affinity(const gpusched_worker *worker, void *user)
{
    (void)worker;
    return sched_getaffinity(0, sizeof(cpu_set_t), user);
}

/* hwloc reads a machine in which the card hangs off the second of two one-core packages. */
static void describe_machine(void)
{
    FILE *file = fopen("machine.xml", "we");
    REQUIRE(file);
#define SETS(mask)                                                                                 \
    " cpuset=\"" mask "\" complete_cpuset=\"" mask "\" nodeset=\"0x1\" complete_nodeset=\"0x1\""
    fputs(
        "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n"
        "<object type=\"Machine\" os_index=\"0\"" SETS(
            "0x3") " allowed_cpuset=\"0x3\" allowed_nodeset=\"0x1\">\n"
                   "<object type=\"NUMANode\" os_index=\"0\"" SETS(
                       "0x3") "/>\n"
                              "<object type=\"Package\" os_index=\"0\"" SETS(
                                  "0x1") ">\n"
                                         "<object type=\"PU\" os_index=\"0\"" SETS(
                                             "0x1") "/></object>\n"
                                                    "<object type=\"Package\" os_index=\"1\"" SETS(
                                                        "0x2") ">\n"
                                                               "<object type=\"PU\" "
                                                               "os_index=\"1\"" SETS(
                                                                   "0x2") "/>\n"
                                                                          "<object type=\"PCIDev\" "
                                                                          "pci_busid=\"0000:1a:00."
                                                                          "0\" pci_type=\"0302 "
                                                                          "[10de:2330] [10de:0000] "
                                                                          "a1\"/>\n"
                                                                          "</object></object></"
                                                                          "topology>\n",
        file);
    fclose(file);
    setenv("HWLOC_XMLFILE", "machine.xml", 1);
}

static void expect_cores(gpusched_pool *pool, uint64_t allowed, uint64_t during)
{
    cpu_set_t set, seen, after;
    CPU_ZERO(&set);
    for (size_t core = 0; core < 2; core++)
        if (allowed >> core & 1)
            CPU_SET(core, &set);
    REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
    CHECK_EQUAL(gpusched_each(pool, GPUSCHED_CUDA, note_affinity, &seen), GPUSCHED_OK);
    CHECK_EQUAL((uint64_t)(CPU_ISSET(0, &seen) + 2 * CPU_ISSET(1, &seen)), during);
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&set, &after));
}

TEST(pinning_is_on_request_inside_the_mask_and_undone)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) || !CPU_ISSET(0, &set) || !CPU_ISSET(1, &set))
        skip("needs cores 0 and 1");
    simulate("count=1");
    describe_machine();
    expect_cores(NULL, 3, 3);
    gpusched_pool *pool;
    gpusched_options options = {.size = sizeof options, .pin = 1};
    if (gpusched_pool_open(&options, &pool) == GPUSCHED_ERROR_UNSUPPORTED)
        skip(gpusched_last_error());
    expect_cores(pool, 3, 2);
    expect_cores(pool, 1, 1);
    gpusched_pool_close(pool);
}

TEST(waiting_for_a_gpu_sleeps)
{
    simulate("count=1");
    struct audit audit;
    struct timespec used;
    audit_init_gpu(&audit, 0, 1000, 1);
    audit.job.policy = GPUSCHED_POLICY_STATIC;
    CHECK_EQUAL(gpusched_run(NULL, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    CHECK_BETWEEN((double)used.tv_sec + 1e-9 * (double)used.tv_nsec, 0, 0.3);
}
