/* The threads that read an input: src/pipeline.c, on stages that only count. */
#include "src/pipeline.h"
#include "tests/support.h"

#define CHUNKS 500
#define MOST_THREADS 8

struct counting {
	size_t failing_chunk; /* in its merge */
	size_t filled;
	size_t merged;
	size_t in_slot[MOST_THREADS * SLOTS_PER_THREAD];
};

static int fill(void *data, size_t slot, struct error *error)
{
	struct counting *counting = data;

	(void)error;
	counting->in_slot[slot] = counting->filled++;
	return counting->filled == CHUNKS;
}

static void parse(void *data, size_t slot)
{
	((struct counting *)data)->in_slot[slot] *= 3;
}

static int merge(void *data, size_t slot, struct error *error)
{
	struct counting *counting = data;

	if (counting->in_slot[slot] != 3 * counting->merged)
		return error_set(error, "chunk %zu is out of turn or unparsed", counting->merged);
	if (counting->merged == counting->failing_chunk)
		return error_set(error, "planted");
	counting->merged++;
	return 0;
}

static const struct stages stages = { fill, parse, merge };

START_TEST(every_chunk_is_parsed_once_and_merged_in_order)
{
	struct counting counting = { CHUNKS };
	struct error error;

	ck_assert_msg(!pipeline_run(&stages, &counting, _i, &error), "%s", error.message);
	ck_assert_int_eq(counting.merged, CHUNKS);
}
END_TEST

START_TEST(a_failure_stops_the_reading)
{
	struct counting counting = { 100 };
	struct error error;

	ck_assert_int_eq(pipeline_run(&stages, &counting, _i, &error), -1);
	ck_assert_str_eq(error.message, "planted");
	ck_assert_int_le(counting.filled, 100 + _i * SLOTS_PER_THREAD);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_chunk_is_parsed_once_and_merged_in_order, 1,
			    MOST_THREADS + 1);
	tcase_add_loop_test(tests, a_failure_stops_the_reading, 1, MOST_THREADS + 1);
}
