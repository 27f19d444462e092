/* Helpers take tasks from a shared counter. The caller never waits for one that has not started, so a helper
 * that is asleep or has lost its core costs little. Helpers sleep soon, to leave the cores to torch's pool. */
#include "pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#define SPIN_NANOSECONDS 400000 /* outlasts the interpreter's work between two steps */

static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER, bed = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t alarm_clock = PTHREAD_COND_INITIALIZER;
static Task *current_task;
static const void *current_job;
static int current_count, started;
static _Alignas(64) atomic_int unclaimed;
static _Alignas(64) atomic_int finished;
static _Alignas(64) atomic_int sleepers, wanted, lent;
static _Thread_local int is_aside;

static int helpers(void) { return wanted > lent ? wanted - lent : 0; }

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* A claim is a run of neighbouring tasks, since one long read beats many short ones; runs shrink so that threads
 * finish together. A job cannot end while a task is claimed, so the `current_` values are safe to read after one. */
static void work(void) {
    for (int left = unclaimed; left > 0;) {
        int shares = 2 * helpers() + 1, run = left < shares ? 1 : left / shares;
        if (atomic_compare_exchange_weak(&unclaimed, &left, left - run)) {
            for (int i = 0; i < run; i++) current_task(current_job, current_count - left + i);
            finished += run;
            left = unclaimed;
        }
    }
}

static void *helper(void *argument) {
    int number = (int)(intptr_t)argument;
    for (;;) {
        for (int64_t deadline = now() + SPIN_NANOSECONDS; number < helpers() && now() < deadline; relax())
            if (unclaimed > 0) {
                work();
                deadline = now() + SPIN_NANOSECONDS;
            }
        pthread_mutex_lock(&bed);
        sleepers++;
        if (unclaimed <= 0 || number >= helpers()) pthread_cond_wait(&alarm_clock, &bed);
        sleepers--;
        pthread_mutex_unlock(&bed);
    }
    return NULL;
}

void tts_set_threads(int count) {
    sigset_t all, before; /* signals are for the interpreter's threads */
    sigfillset(&all);
    pthread_mutex_lock(&busy);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t id; started < count - 1 && !pthread_create(&id, NULL, helper, (void *)(intptr_t)started); started++)
        pthread_detach(id);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    wanted = count - 1;
    pthread_mutex_unlock(&busy);
}

void tts_lend_cores(int change) { lent += change; }
void tts_stand_aside(void) { is_aside = 1; }

void pool_run(Task *task, const void *job, int count) {
    if (count < 2 || !helpers() || (is_aside && lent) || pthread_mutex_trylock(&busy)) {
        for (int i = 0; i < count; i++) task(job, i);
        return;
    }
    current_task = task, current_job = job, current_count = count;
    finished = 0;
    unclaimed = count;
    if (sleepers) {
        pthread_mutex_lock(&bed);
        pthread_cond_broadcast(&alarm_clock);
        pthread_mutex_unlock(&bed);
    }
    work();
    for (unsigned spins = 1; finished < count; spins++) spins % 512 ? relax() : (void)sched_yield();
    pthread_mutex_unlock(&busy);
}
