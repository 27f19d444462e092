/* The threads, locks and clock that the pool needs, on Windows and on POSIX. */
#pragma once
#include <stdint.h>

#define STACK_BYTES (8 << 20) /* reserved, not touched. Convolutions keep tiles there, and macOS would give 512 KB */

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef SRWLOCK Lock;
typedef CONDITION_VARIABLE Condition;
#define NEW_LOCK SRWLOCK_INIT
#define NEW_CONDITION CONDITION_VARIABLE_INIT
#define THREAD_RESULT DWORD WINAPI

static void lock(Lock *which) { AcquireSRWLockExclusive(which); }
static int try_lock(Lock *which) { return TryAcquireSRWLockExclusive(which); }
static void unlock(Lock *which) { ReleaseSRWLockExclusive(which); }
static void wait_for(Condition *condition, Lock *held) { SleepConditionVariableSRW(condition, held, INFINITE, 0); }
static void wake_all(Condition *condition) { WakeAllConditionVariable(condition); }
static void yield_core(void) { SwitchToThread(); }
static void after_fork(void (*in_child)(void)) {}

static int64_t nanoseconds(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return ticks.QuadPart * (1e9 / per_second.QuadPart);
}

/* Returns whether it started. */
static int start_thread(LPTHREAD_START_ROUTINE body, void *argument) {
    HANDLE thread = CreateThread(NULL, STACK_BYTES, body, argument, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread) CloseHandle(thread);
    return thread != NULL;
}

#else
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

typedef pthread_mutex_t Lock;
typedef pthread_cond_t Condition;
#define NEW_LOCK PTHREAD_MUTEX_INITIALIZER
#define NEW_CONDITION PTHREAD_COND_INITIALIZER
#define THREAD_RESULT void *

static void lock(Lock *which) { pthread_mutex_lock(which); }
static int try_lock(Lock *which) { return !pthread_mutex_trylock(which); }
static void unlock(Lock *which) { pthread_mutex_unlock(which); }
static void wait_for(Condition *condition, Lock *held) { pthread_cond_wait(condition, held); }
static void wake_all(Condition *condition) { pthread_cond_broadcast(condition); }
static void yield_core(void) { sched_yield(); }
static void after_fork(void (*in_child)(void)) { pthread_atfork(NULL, NULL, in_child); }

static int64_t nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Returns whether it started. It takes no signals, which are for the interpreter's threads. */
static int start_thread(void *(*body)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) return 0;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return !error;
}
#endif
