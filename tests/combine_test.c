/* Samples of any formats, combined at random, and several views of each load. */
#include <glob.h>

#include "base/sort.h"
#include "base/units.h"
#include "bench/random.h"
#include "tests/exercise.h"
#include "tests/support.h"

#define ROUNDS 120
#define MOST_INPUTS 5

static glob_t samples;

/* Repeats are likely, since inputs with the same engines are the ones that can share them wrongly.
 */
static struct store random_store(uint64_t *seed)
{
	struct options options = default_options();
	size_t count = (size_t)random_between(seed, 2, MOST_INPUTS);
	struct error error = { "" };
	struct store store;
	char *path = NULL;

	options.seal.raw = options.read.raw = random_chance(seed, 0.2);
	store_init(&store);
	while (store.sources.count < count) {
		struct input_file file = { .name = xasprintf("input%zu", store.sources.count) };

		if (!path || random_chance(seed, 0.6))
			path = samples.gl_pathv[random_next(seed) % samples.gl_pathc];
		file.path = path;
		if (load_files(&store, &(input_files){ &file, 1, 1 }, &options.read, &error) !=
		    READ_TRACE)
			path = NULL;
		free(file.name);
	}
	if (random_chance(seed, 0.4))
		*vec_push(&options.seal.offsets) =
			(struct offset){ TEXT(""), random_between(seed, -NS_PER_S, NS_PER_S) };
	ck_assert_msg(!store_seal(&store, &options.seal, &error), "%s", error.message);
	options_free(&options);
	return store;
}

/* By counting how many spans are open, which is not how the summary goes about it. */
static int64_t union_ns(const struct view *view, uint32_t engine)
{
	keyed_vec changes = { 0 };
	int64_t total_ns = 0, open = 0;

	vec_for_each(span, &view->store->spans) {
		struct extent visible = extent_overlap(span_extent(span), view->window);

		if (span->engine == engine && span->phase == PHASE_EXECUTE &&
		    !extent_is_empty(visible)) {
			keyed_add(&changes, visible.start_ns, true);
			keyed_add(&changes, visible.end_ns, false);
		}
	}
	keyed_sort(&changes);
	vec_for_each(change, &changes) {
		total_ns += open ? change->key - change[-1].key : 0;
		open += change->index ? 1 : -1;
	}
	vec_free(&changes);
	return total_ns;
}

static void assert_busy_time_is_the_union(const struct view *view)
{
	const struct table *engines = tables_find(&view->tables, "engines");
	const char *flaw = view_flaw(view);

	ck_assert_msg(!flaw, "%s", flaw);
	for (size_t i = 0; i < table_row_count(engines); i++) {
		const union cell *row = table_row(engines, i);
		int64_t busy_ns = row[table_column(engines, "busy_ns")].integer;

		if (busy_ns != UNKNOWN)
			ck_assert_int_eq(
				busy_ns,
				union_ns(view, row[table_column(engines, "track")].integer));
	}
}

START_TEST(busy_time_is_a_union_whatever_is_combined_and_views_change_nothing)
{
	uint64_t seed = (uint64_t)_i;
	struct store store = random_store(&seed);
	struct options options = default_options();
	char *before = written(&store, "json"), *after;
	struct view whole = view_of(&store, NULL), part;
	int64_t length_ns = extent_length_ns(whole.window);

	options.selection.from_ns = random_between(&seed, 0, length_ns / 2);
	options.selection.to_ns = random_between(&seed, length_ns / 2, length_ns);
	part = view_of(&store, &options);
	assert_busy_time_is_the_union(&part);
	assert_busy_time_is_the_union(&whole);
	select_drawn(&part, 1U << PHASE_EXECUTE, 3);
	after = written(&store, "json");
	ck_assert_msg(!strcmp(before, after), "a view changed the store");
	free(before);
	free(after);
	view_free(&whole);
	view_free(&part);
	store_free(&store);
}
END_TEST

void add_tests(TCase *tests)
{
	if (glob(SOURCE_DIR "/test-data/*/*.{txt,json,log,record,csv}", GLOB_BRACE, NULL, &samples))
		abort();
	tcase_add_loop_test(tests,
			    busy_time_is_a_union_whatever_is_combined_and_views_change_nothing, 0,
			    ROUNDS);
}
