#include "base/alloc.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

static void (*failure_handler)(void) = abort;

void alloc_on_failure(void (*handler)(void))
{
	failure_handler = handler;
}

void *alloc_check(void *pointer)
{
	if (pointer)
		return pointer;
	failure_handler();
	abort();
}

/*
 * Faulting in a large array 4 KiB at a time costs more than filling it. The advice covers the
 * block's whole mapping, because realloc() cannot move a mapping that advice has split.
 */
static void *prefer_huge_pages(void *block, size_t size)
{
	if (size >= HUGE_PAGE_BYTES) {
		size_t lead = (uintptr_t)block % (size_t)getpagesize();

		madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
	}
	return block;
}

void *xmalloc(size_t size)
{
	return xreallocarray(NULL, size, 1);
}

void *xcalloc(size_t count, size_t size)
{
	return prefer_huge_pages(alloc_check(calloc(max_size(count, 1), size)), count * size);
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
	return prefer_huge_pages(alloc_check(reallocarray(pointer, max_size(count, 1), size)),
				 count * size);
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
