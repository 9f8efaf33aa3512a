#include "src/out_of_memory.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/units.h"
#include "src/terminal.h"

/* The first thread to run out keeps it, so that the message is said once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char how_far[PATH_MAX];

void out_of_memory_note_reading(const char *path, int64_t position)
{
	pthread_mutex_lock(&lock);
	if (path)
		snprintf(how_far, sizeof(how_far), ", %s into %s",
			 units_bytes((double)position).text, path);
	else
		snprintf(how_far, sizeof(how_far), " after reading every input");
	pthread_mutex_unlock(&lock);
}

void out_of_memory(void)
{
	static _Thread_local bool is_saying;
	struct rusage usage = { 0 };

	/* The message needs a little memory too. */
	if (is_saying) {
		fputs("gtline: out of memory\n", stderr);
		_exit(EXIT_FAILED);
	}
	is_saying = true;
	pthread_mutex_lock(&lock);
	getrusage(RUSAGE_SELF, &usage);
	terminal_say("out of memory%s, with %s in use", how_far,
		     units_bytes(1024 * (double)usage.ru_maxrss).text);
	terminal_say(
		"every span is held, whatever is selected: read a part (head -c), fewer inputs "
		"at once (gtline batch -j1), or raise the limit (ulimit -v)");
	_exit(EXIT_FAILED);
}
