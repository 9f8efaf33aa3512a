/* Independent tasks on several threads. */
#pragma once

#include <stddef.h>

typedef void parallel_fn(size_t index, void *data);

/* Calls @task for each index below @count, on at most @threads threads, and waits for them all. */
void parallel_for(size_t count, size_t threads, parallel_fn *task, void *data);

typedef void task_fn(void *data);

/* Likewise for different @tasks, which end with NULL. They are begun in their order. */
void parallel_tasks(task_fn *const *tasks, size_t threads, void *data);

#define TASKS(...) ((task_fn *const[]){ __VA_ARGS__, NULL })
