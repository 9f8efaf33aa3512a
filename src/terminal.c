#include "src/terminal.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "src/ci_guard.h"

#define FIRST_PROGRESS_MS 500
#define NEXT_PROGRESS_MS 100
#define DEFAULT_WIDTH 80
#define LEAST_WIDTH 40

static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t progress_due_ms;
static bool progress_shown;

static PRINTF_LIKE(1, 0) char *printable(const char *format, va_list arguments)
{
	char *message = xvasprintf(format, arguments);
	char *safe = text_printable(text_of(message));

	free(message);
	return safe;
}

static PRINTF_LIKE(1, 0) void say(const char *format, va_list arguments)
{
	char *message = printable(format, arguments);
	struct sink line = sink_to(SINK_MEMORY);

	sink_printf(&line, "gtline: %s\n", message);
	ci_guard_apply(&(enum ci_guard){ GUARD_LINE_START }, &line);
	terminal_clear_progress();
	fwrite(line.bytes.at, 1, line.bytes.count, stderr);
	sink_free(&line);
	free(message);
}

void terminal_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

int terminal_fail(const struct error *error)
{
	terminal_say("%s", error->message);
	return EXIT_FAILED;
}

int terminal_usage_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	fputs("Try 'gtline --help'.\n", stderr);
	return EXIT_USAGE;
}

static bool progress_is_due(void)
{
	struct timespec now;
	int64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (!progress_due_ms)
		progress_due_ms = isatty(STDERR_FILENO) ? now_ms + FIRST_PROGRESS_MS : INT64_MAX;
	if (now_ms < progress_due_ms)
		return false;
	progress_due_ms = now_ms + NEXT_PROGRESS_MS;
	return true;
}

void terminal_progress(const char *format, ...)
{
	va_list arguments;
	char *message;

	/* Running out of memory takes the lock too, so nothing is allocated under it. */
	va_start(arguments, format);
	message = printable(format, arguments);
	va_end(arguments);
	pthread_mutex_lock(&progress_lock);
	if (progress_is_due()) {
		fprintf(stderr, "\r%.*s\033[K", (int)terminal_width(STDERR_FILENO) - 1, message);
		progress_shown = true;
	}
	pthread_mutex_unlock(&progress_lock);
	free(message);
}

void terminal_clear_progress(void)
{
	pthread_mutex_lock(&progress_lock);
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
	pthread_mutex_unlock(&progress_lock);
}

size_t terminal_width(int fd)
{
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size) || !size.ws_col)
		return DEFAULT_WIDTH;
	return max_size(size.ws_col, LEAST_WIDTH);
}
