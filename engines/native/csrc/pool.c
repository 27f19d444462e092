/* A job's tasks are dealt out in runs of neighbours, one run for each thread, since one long read beats many short ones.
 * A thread claims one task at a time, from its own run and then from the others'. So one that is slow, is asleep or has
 * lost its core holds up only the task that it has begun. Helpers sleep soon, to leave the cores to torch's pool. */
#include "pool.h"

#include <stdatomic.h>

#include "system.h"

#define SPIN_NANOSECONDS 400000 /* outlasts the interpreter's work between two steps */
#define MOST_THREADS 256

typedef struct {
    _Alignas(64) atomic_int left;
    int end;
} Run;

static Lock busy = NEW_LOCK, bed = NEW_LOCK;
static Condition alarm_clock = NEW_CONDITION;
static Task *current_task;
static const void *current_job;
static int started;
static Run runs[MOST_THREADS]; /* the caller's is first */
static _Alignas(64) atomic_int dealt;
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

/* A job cannot end while a task is claimed, so its values are safe to read after a claim. */
static void work(int own) {
    int done = 0;
    for (int turn = 0, count = dealt; turn < count; turn++) {
        Run *run = runs + (own + turn) % count;
        for (int left = run->left; left > 0;)
            if (atomic_compare_exchange_weak(&run->left, &left, left - 1)) {
                current_task(current_job, run->end - left--);
                done++;
            }
    }
    if (done) finished += done;
}

static THREAD_RESULT helper(void *argument) {
    int number = (int)(intptr_t)argument;
    const Run *own = runs + number + 1;
    for (;;) {
        int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
        for (; number < helpers() && nanoseconds() < deadline; relax())
            if (own->left > 0) {
                work(number + 1);
                deadline = nanoseconds() + SPIN_NANOSECONDS;
            }
        lock(&bed);
        sleepers++;
        if (own->left <= 0 || number >= helpers()) wait_for(&alarm_clock, &bed);
        sleepers--;
        unlock(&bed);
    }
    return 0;
}

/* A forked child has none of the helpers, and one of them may have held a lock. It works alone until it asks for more. */
static void forget_helpers(void) {
    busy = bed = (Lock)NEW_LOCK;
    alarm_clock = (Condition)NEW_CONDITION;
    started = wanted = sleepers = 0;
    for (int i = 0; i < dealt; i++) runs[i].left = 0;
}

__attribute__((constructor)) static void prepare_for_forks(void) { after_fork(forget_helpers); }

void tts_set_threads(int count) {
    count = count < MOST_THREADS ? count : MOST_THREADS;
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
    int threads = helpers() < count ? helpers() + 1 : count;
    current_task = task, current_job = job;
    finished = 0;
    if (dealt != threads) dealt = threads;
    for (int i = threads - 1, end = count; i >= 0; i--) {
        int start = (int64_t)count * i / threads;
        runs[i].end = end;
        runs[i].left = end - start;
        end = start;
    }
    if (sleepers) {
        lock(&bed);
        wake_all(&alarm_clock);
        unlock(&bed);
    }
    work(0);
    for (unsigned spins = 1; finished < count; spins++) spins % 512 ? relax() : yield_core();
    unlock(&busy);
}
