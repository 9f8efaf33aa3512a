/* Allocation that never returns NULL: running out of memory ends the program in one place. */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "base/util.h"

/* A block this large has a mapping of its own. glibc allows no later change-over. */
#define MOST_HEAP_BYTES ((size_t)32 << 20)

/* Tunes malloc(), and sets the function to call when memory runs out. That must not return. */
void alloc_init(void (*handler)(void));

/* Lets each thread reuse what the others freed. That suits threads that seldom allocate. */
void alloc_share_heap(void);

/* Returns @pointer, the result of a library's allocation, unless it is NULL. */
void *alloc_check(void *pointer) __attribute__((returns_nonnull));

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *pointer, size_t count, size_t size) __attribute__((returns_nonnull));

char *xstrdup(const char *string) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
	__attribute__((returns_nonnull));
