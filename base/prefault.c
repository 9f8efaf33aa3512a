#include "base/prefault.h"

#include <sys/mman.h>
#include <unistd.h>

/* No mapping of the process can change during a step. */
#define STEP_BYTES ((size_t)256 << 10)

/* From Linux 5.14. An earlier kernel refuses it, which only leaves the faults to the pass. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

void prefault(const struct room *rooms, size_t count)
{
	size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), steps = 0;

	for (size_t i = 0; i < count; i++)
		steps += rooms[i].bytes / STEP_BYTES;
	for (size_t step = steps; step--;) {
		for (size_t i = 0; i < count; i++) {
			size_t length = rooms[i].bytes / steps;
			char *start = (char *)rooms[i].at + step * length;
			size_t into_page = (uintptr_t)start % page_bytes;

			madvise(start - into_page, length + into_page, MADV_POPULATE_WRITE);
		}
	}
}
