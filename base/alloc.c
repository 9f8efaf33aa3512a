#include "base/alloc.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* from Linux 6.1; earlier ones refuse it, which does no harm */
#endif

#define HUGE_PAGE_BYTES ((size_t)2 << 20)
/* At least what malloc() puts before a block that it maps. */
#define HEADER_BYTES 64

static void (*failure_handler)(void) = abort;

void alloc_init(void (*handler)(void))
{
	/*
	 * Left alone, the threshold rises, and large blocks then come from the heap's small pages.
	 */
	mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_BYTES / 2);
	mallopt(M_TRIM_THRESHOLD, 4 * HUGE_PAGE_BYTES);
	failure_handler = handler;
}

void *alloc_check(void *pointer)
{
	if (pointer)
		return pointer;
	failure_handler();
	abort();
}

/* Faulting in a large array 4 KiB at a time costs more than filling it, so it gets huge pages. */
static bool is_large(size_t size)
{
	return size >= HUGE_PAGE_BYTES / 2 && size < SIZE_MAX / 2;
}

/* The kernel aligns a mapping for huge pages only if its length is a multiple of them. */
static size_t padded_size(size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size))
		return SIZE_MAX / 2;
	if (!is_large(size))
		return max_size(size, 1);
	return ((size + HEADER_BYTES - 1) | (HUGE_PAGE_BYTES - 1)) + 1 - HEADER_BYTES;
}

/* The advice covers the block's whole mapping: realloc() cannot move one that advice has split. */
static void *prefer_huge_pages(void *block, size_t size)
{
	if (is_large(size)) {
		size_t lead = (uintptr_t)block % (size_t)getpagesize();

		madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
		/* malloc() has already touched the first page, and so made it a small one. */
		madvise((char *)block - lead, HUGE_PAGE_BYTES, MADV_COLLAPSE);
	}
	return block;
}

void *xmalloc(size_t size)
{
	return xreallocarray(NULL, size, 1);
}

void *xcalloc(size_t count, size_t size)
{
	size = padded_size(count, size);
	return prefer_huge_pages(alloc_check(calloc(1, size)), size);
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
	void *block;

	size = padded_size(count, size);
	if (!is_large(size) || is_large(malloc_usable_size(pointer)))
		return alloc_check(realloc(pointer, size));
	/* realloc() would copy into the new mapping before it could be given huge pages. */
	block = prefer_huge_pages(alloc_check(malloc(size)), size);
	if (pointer)
		memcpy(block, pointer, malloc_usable_size(pointer));
	free(pointer);
	return block;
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
