#include "base/alloc.h"

#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#define LEAST_MAPPED_BYTES (2 << 20)
/* glibc allows no more. */
#define MOST_HEAP_BYTES (32 << 20)

static void (*failure_handler)(void) = abort;

void alloc_init(void (*handler)(void))
{
	/* A page that is given back costs a fault to get again. */
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	alloc_expect(ALLOC_GROWING);
	failure_handler = handler;
}

/*
 * A block with a mapping of its own grows without being copied, and leaves no hole in the heap. But
 * only in the heap do the pages of a freed block serve the next.
 */
void alloc_expect(enum alloc_pattern pattern)
{
	mallopt(M_MMAP_THRESHOLD, pattern == ALLOC_GROWING ? LEAST_MAPPED_BYTES : MOST_HEAP_BYTES);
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

void *xcalloc(size_t count, size_t size)
{
	return alloc_check(calloc(max_size(count, 1), max_size(size, 1)));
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
