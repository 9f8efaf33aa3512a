#include "base/parallel.h"

#include <pthread.h>

#include "base/alloc.h"

struct tasks {
	size_t next;
	size_t count;
	parallel_fn *run;
	void *data;
};

static void *work(void *argument)
{
	struct tasks *tasks = argument;
	size_t index;

	while ((index = __atomic_fetch_add(&tasks->next, 1, __ATOMIC_RELAXED)) < tasks->count)
		tasks->run(index, tasks->data);
	return NULL;
}

void parallel_for(size_t count, size_t threads, parallel_fn *task, void *data)
{
	struct tasks tasks = { 0, count, task, data };
	pthread_t *helpers = xcalloc(threads, sizeof(*helpers));
	size_t started = 0;

	while (started + 1 < min_size(count, threads) &&
	       !pthread_create(&helpers[started], NULL, work, &tasks))
		started++;
	work(&tasks);
	while (started)
		pthread_join(helpers[--started], NULL);
	free(helpers);
}

struct task_list {
	task_fn *const *tasks;
	void *data;
};

static void run_listed(size_t index, void *argument)
{
	const struct task_list *list = argument;

	list->tasks[index](list->data);
}

void parallel_tasks(task_fn *const *tasks, size_t threads, void *data)
{
	size_t count = 0;

	while (tasks[count])
		count++;
	parallel_for(count, threads, run_listed, &(struct task_list){ tasks, data });
}
