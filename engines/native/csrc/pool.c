/* Helpers take tasks from a shared counter. The caller never waits for one that has not started, so a helper
 * that is asleep or has lost its core costs little. Helpers sleep soon, to leave the cores to torch's pool. */
#include "pool.h"

#include <stdatomic.h>

#include "system.h"

#define SPIN_NANOSECONDS 400000 /* outlasts the interpreter's work between two steps */

static Lock busy = NEW_LOCK, bed = NEW_LOCK;
static Condition alarm_clock = NEW_CONDITION;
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

static THREAD_RESULT helper(void *argument) {
    int number = (int)(intptr_t)argument;
    for (;;) {
        int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
        for (; number < helpers() && nanoseconds() < deadline; relax())
            if (unclaimed > 0) {
                work();
                deadline = nanoseconds() + SPIN_NANOSECONDS;
            }
        lock(&bed);
        sleepers++;
        if (unclaimed <= 0 || number >= helpers()) wait_for(&alarm_clock, &bed);
        sleepers--;
        unlock(&bed);
    }
    return 0;
}

/* A forked child has none of the helpers, and one of them may have held a lock. It works alone until it asks for more. */
static void forget_helpers(void) {
    busy = bed = (Lock)NEW_LOCK;
    alarm_clock = (Condition)NEW_CONDITION;
    started = wanted = sleepers = unclaimed = 0;
}

__attribute__((constructor)) static void prepare_for_forks(void) { after_fork(forget_helpers); }

void tts_set_threads(int count) {
    lock(&busy);
    while (started < count - 1 && start_thread(helper, (void *)(intptr_t)started)) started++;
    wanted = count - 1;
    unlock(&busy);
}

void tts_lend_cores(int change) { lent += change; }
void tts_stand_aside(void) { is_aside = 1; }

void pool_run(Task *task, const void *job, int count) {
    if (count < 2 || !helpers() || (is_aside && lent) || !try_lock(&busy)) {
        for (int i = 0; i < count; i++) task(job, i);
        return;
    }
    current_task = task, current_job = job, current_count = count;
    finished = 0;
    unclaimed = count;
    if (sleepers) {
        lock(&bed);
        wake_all(&alarm_clock);
        unlock(&bed);
    }
    work();
    for (unsigned spins = 1; finished < count; spins++) spins % 512 ? relax() : yield_core();
    unlock(&busy);
}
