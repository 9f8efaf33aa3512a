/*
 * Every sample, cut at either end and with lines missing; and every input that the fuzzer failed
 * on.
 */
#include <glob.h>

#include "base/sink.h"
#include "bench/random.h"
#include "tests/exercise.h"
#include "tests/support.h"

#define ROUNDS 25
/* Longer samples only repeat themselves. */
#define MOST_BYTES 30000

static glob_t samples;

static struct text sample_bytes(size_t index)
{
	return source_file(samples.gl_pathv[index] + strlen(SOURCE_DIR "/"));
}

static struct sink without_some_lines(struct text bytes, uint64_t *seed)
{
	struct sink kept = sink_to(SINK_MEMORY);
	double share = (double)random_between(seed, 1, 50) / 100;

	while (bytes.length) {
		const char *newline = memchr(bytes.at, '\n', bytes.length);
		const char *end = newline ? newline + 1 : text_end(bytes);

		if (!random_chance(seed, share))
			sink_text(&kept, text_between(bytes.at, end));
		bytes = text_between(end, text_end(bytes));
	}
	return kept;
}

/* exercise() holds the assertions about what comes out. */
START_TEST(a_damaged_sample_gives_a_sound_report_or_a_message)
{
	struct text whole = sample_bytes((size_t)_i),
		    bytes = { whole.at, min_size(whole.length, MOST_BYTES) };
	bool is_trace = exercise(whole, DEFAULT_CHUNK_BYTES, false) == READ_TRACE, any_read = false;
	uint64_t seed = (uint64_t)_i;

	exercise(whole, 200, true);
	for (int round = 0; round < ROUNDS && bytes.length; round++) {
		size_t cut = random_next(&seed) % bytes.length;
		struct sink thinned = without_some_lines(bytes, &seed);

		any_read |= exercise((struct text){ bytes.at, cut }, 4096, round % 5 == 0) ==
			    READ_TRACE;
		any_read |= exercise(text_between(bytes.at + cut, text_end(bytes)), 4096, false) ==
			    READ_TRACE;
		any_read |= exercise(sink_contents(&thinned), 4096, false) == READ_TRACE;
		sink_free(&thinned);
	}
	ck_assert_msg(any_read || !is_trace || strstr(samples.gl_pathv[_i], "/fuzzed/"),
		      "nothing of %s survives damage", samples.gl_pathv[_i]);
	free((char *)whole.at);
}
END_TEST

void add_tests(TCase *tests)
{
	if (glob(SOURCE_DIR "/test-data/*/*.{txt,json,log,record,csv,bin,dat,data}", GLOB_BRACE,
		 NULL, &samples))
		abort();
	tcase_add_loop_test(tests, a_damaged_sample_gives_a_sound_report_or_a_message, 0,
			    (int)samples.gl_pathc);
}
