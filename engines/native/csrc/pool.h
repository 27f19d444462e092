#pragma once

typedef void Task(const void *job, int index);

/* Call task(job, 0) to task(job, count - 1), on this thread and any helpers that are free. */
void pool_run(Task *task, const void *job, int count);

/* How many threads may work, counting the caller. */
void tts_set_threads(int count);

/* While cores are lent, as many helpers rest, and threads that stand aside work alone. */
void tts_lend_cores(int change);
void tts_stand_aside(void);
