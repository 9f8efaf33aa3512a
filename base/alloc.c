#include "base/alloc.h"

#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static void (*failure_handler)(void) = abort;

void alloc_init(void (*handler)(void))
{
	/* The pages of a block in the heap serve the next. Those given back cost a fault each. */
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	mallopt(M_MMAP_THRESHOLD, MOST_HEAP_BYTES);
	failure_handler = handler;
}

void alloc_share_heap(void)
{
	mallopt(M_ARENA_MAX, 1);
}

void *alloc_check(void *pointer)
{
	if (pointer)
		return pointer;
	failure_handler();
	abort();
}

void *xmalloc(size_t size)
{
	return xreallocarray(NULL, size, 1);
}

/* Not calloc(): a fresh page that is read before it is written faults twice. */
void *xcalloc(size_t count, size_t size)
{
	void *block = xreallocarray(NULL, count, size);

	return memset(block, 0, max_size(count, 1) * size);
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
	return alloc_check(reallocarray(pointer, max_size(count, 1), max_size(size, 1)));
}

char *xstrdup(const char *string)
{
	return alloc_check(strdup(string));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *string;

	return alloc_check(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	string = xvasprintf(format, arguments);
	va_end(arguments);
	return string;
}
