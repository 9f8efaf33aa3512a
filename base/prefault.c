#include "base/prefault.h"

#include <sys/mman.h>
#include <unistd.h>

/* No mapping of the process can change during a step. */
#define STEP_BYTES ((size_t)256 << 10)

/* From Linux 5.14. An earlier kernel refuses it, which only leaves the faults to the pass. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

struct filling {
	task_fn *fill;
	void *data;
	const struct room *rooms;
	size_t count;
	size_t steps;
};

static void run_fill(void *data)
{
	const struct filling *filling = data;

	filling->fill(filling->data);
}

static void populate(void *data)
{
	const struct filling *filling = data;
	size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

	for (size_t step = filling->steps; step--;) {
		for (size_t i = 0; i < filling->count; i++) {
			size_t length = filling->rooms[i].bytes / filling->steps;
			char *start = (char *)filling->rooms[i].at + step * length;
			size_t into_page = (uintptr_t)start % page_bytes;

			madvise(start - into_page, length + into_page, MADV_POPULATE_WRITE);
		}
	}
}

void prefault_during(task_fn *fill, void *data, const struct room *rooms, size_t count,
		     size_t threads)
{
	struct filling filling = { fill, data, rooms, count };

	for (size_t i = 0; threads > 1 && i < count; i++)
		filling.steps += rooms[i].bytes / STEP_BYTES;
	parallel_tasks(TASKS(run_fill, populate), filling.steps ? threads : 1, &filling);
}
