/* INTEL_MEASURE rows, and the timelines expected from them. */
#include <inttypes.h>

#include "base/units.h"
#include "bench/random.h"
#include "tests/support.h"

#define SHORT_HEADER \
	"draw_start,draw_end,frame,batch,event_index,event_count,type,idle_us,time_us\n"
#define SIX_SHADERS "0x1,0x0,0x0,0x0,0x2,0x0"
#define ROW_4(start, end, idle, time) \
#start "," #end ",1,2,64,0,0,1,draw,3," SIX_SHADERS ",0x0,0x0," idle "," time "\n"

/* A line for each span: lane, name, id, start, end and quality. The caller frees it. */
static char *timeline_of(const struct store *store)
{
	struct sink out = sink_to(SINK_MEMORY);

	vec_for_each(span, &store->spans) {
		const struct work *work = &store->works.at[span->work];

		sink_printf(&out, "%s %" PRIu64 " %" PRId64 "-%" PRId64 "%s\n",
			    store_string(store, work->name), work->id, span->start_ns, span->end_ns,
			    span->quality == QUALITY_ESTIMATED ? " estimated" : "");
	}
	sink_char(&out, '\0');
	return out.bytes.at;
}

/* @finding, if not NULL, is to occur once. Nothing else may be found damaged. */
static void assert_timeline(struct text csv, const char *expected, const char *finding)
{
	struct store store = store_from(csv, NULL);
	char *timeline = timeline_of(&store);

	ck_assert_str_eq(timeline, expected);
	if (finding)
		ck_assert_int_eq(finding_total(&store, finding), 1);
	else
		ck_assert_int_eq(finding_total(&store, "unreadable-records"), 0);
	assert_chunking_is_invisible(csv);
	free(timeline);
	store_free(&store);
}

#define ONE_DRAW "frame 1 1000000-1010000\nbatch 2 1000000-1010000\ndraw 0 1000000-1010000\n"

START_TEST(draws_lie_in_batches_and_frames)
{
	struct text csv = source_file("test-data/mesa/draws.csv");

	assert_timeline(csv,
			"frame 7 5000000000-5004000000\n"
			"frame 8 5016666666-5017826666\n"
			"batch 20 5000000000-5001312864\n"
			"batch 21 5002000000-5004000000\n"
			"batch 22 5016666666-5017826666\n"
			"color clear 0 5000000000-5000050000\n"
			"draw indexed 1 5000060000-5001060000\n"
			"draw indexed 2 5001062500-5001312864\n"
			"compute 0 5002000000-5004000000\n"
			"color clear 0 5016666666-5016716666\n"
			"draw indexed 1 5016726666-5017826666\n",
			NULL);
	free((char *)csv.at);
}

static const struct {
	const char *header;
	const char *row;
} releases[] = {
	{ "draw_start,draw_end,frame,batch,event_index,event_count,type,count,vs,tcs,tes,gs,fs,cs,"
	  "framebuffer,idle_ns,time_ns\n",
	  "12000,12120,1,2,0,1,draw,3," SIX_SHADERS ",0x55d0c0ffee00,0,10000\n" },
	{ "draw_start,draw_end,frame,batch,event_index,event_count,type,count,vs,tcs,tes,gs,fs,cs,"
	  "ms,ts,framebuffer,idle_us,time_us\n",
	  "12000,12120,1,2,0,1,draw,3," SIX_SHADERS ",0x0,0x0,0x55d0,0.000,10.000\n" },
	{ "draw_start,draw_end,frame,batch,renderpass,event_index,event_count,type,count,vs,tcs,"
	  "tes,"
	  "gs,fs,cs,ms,ts,idle_us,time_us\n",
	  "12000,12120,1,2,9,0,1,draw,3," SIX_SHADERS ",0x0,0x0,0.000,10.000\n" },
	{ "draw_start,draw_end,frame,batch,batch_size,renderpass,event_index,event_count,type,"
	  "count,"
	  "vs,tcs,tes,gs,fs,cs,ms,ts,idle_us,time_us\n",
	  ROW_4(12000, 12120, "0,000", "10,000") },
};

START_TEST(each_release_is_read_with_and_without_its_header)
{
	char *both = xasprintf("%s%s", releases[_i].header, releases[_i].row);

	assert_timeline(text_of(both), ONE_DRAW, NULL);
	assert_timeline(text_of(releases[_i].row), ONE_DRAW, NULL);
	free(both);
}

START_TEST(columns_go_by_name)
{
	assert_timeline(
		TEXT("time_us,\"type\",batch,new,draw_end,frame,draw_start,event_count,,\r\n"
		     "10,\"draw\",2,77,12120,1,12000,1,,"),
		ONE_DRAW, NULL);
}

START_TEST(timestamps_wrap_at_36_bits)
{
	assert_timeline(TEXT(SHORT_HEADER "68719476636,25,1,2,0,1,draw,0.000,10.000\n"
					  "150,275,1,2,1,1,copy,10.000,10.000\n"),
			"frame 1 5497558130880-5497558160880\n"
			"batch 2 5497558130880-5497558160880\n"
			"draw 0 5497558130880-5497558140880\n"
			"copy 1 5497558150880-5497558160880\n",
			NULL);
}

START_TEST(a_row_of_merged_events_is_busy_for_their_sum)
{
	assert_timeline(TEXT(SHORT_HEADER "12000,24000,1,2,0,40,draw,0.000,300.000\n"
					  "36000,48000,2,5,0,40,draw,1000.000,1000.000\n"),
			"frame 1 1000000-2000000\nframe 2 3000000-4000000\n"
			"batch 2 1000000-2000000\nbatch 5 3000000-4000000\n"
			"draw 0 1000000-1300000 estimated\ndraw 0 3000000-4000000\n",
			"mesa-merged-rows");
}

START_TEST(cpu_rows_are_instants)
{
	const char *expected = "frame 1 812000000500-812000000900\n"
			       "batch 2 812000000500-812000000900\n"
			       "draw 0 812000000500-812000000500\n"
			       "ccs resolve 1 812000000900-812000000900\n";

	assert_timeline(TEXT("draw_start,frame,batch,event_index,event_count,type,count\n"
			     "812000000500,1,  2,  0,1,draw,3\n"
			     "812000000900,1,  2,  1,1,ccs resolve,3\n"),
			expected, NULL);
	assert_timeline(TEXT("812000000500,1,  2,64,  0,1,draw,3\n"
			     "812000000900,1,  2,64,  1,1,ccs resolve,3\n"),
			expected, NULL);
}

START_TEST(warnings_torn_lines_and_runs_of_nul)
{
	assert_timeline(
		TEXT("libEGL warning: one, two\n" ROW_4(
			12000, 12120, "0.000",
			"10.000") "WARNING: Buffered data exceeds INTEL_MEASURE limit: 65536.\n"),
		ONE_DRAW, "mesa-dropped");
	assert_timeline(
		TEXT("96000000,96000960,7,2\n\0\0\0" ROW_4(12000, 12120, "0.000", "10.000")),
		ONE_DRAW, "unreadable-records");
	assert_timeline(
		TEXT(ROW_4(12000, 12120, "0.000", "10.000") ROW_4(13000, 12999, "0.000", "10.000")),
		ONE_DRAW, "unreadable-records");
}

START_TEST(other_tables_are_no_trace)
{
	struct options options = default_options();
	struct store store;
	struct error error;

	ck_assert_int_eq(try_store(&store, TEXT("a,b,c,d,e,f,g\n1,2,3,4,5,six,7\n12345678,9\n"),
				   &options, &error),
			 READ_NO_TRACE);
	store_free(&store);
}

START_TEST(random_draws_get_their_true_times)
{
	static const int64_t rates_hz[] = { 12000000, 12500000, 19200000, 25000000, 38400000 };
	struct sink csv = sink_to(SINK_MEMORY);
	int64_t hz = rates_hz[_i], ticks = 1000000000, ends_ns[300];
	uint64_t random = _i;
	struct store store;

	sink_string(&csv, SHORT_HEADER);
	for (size_t i = 0; i < ARRAY_SIZE(ends_ns); i++) {
		int64_t length = random_between(&random, 1, 200);
		/* Now and then a row has a wrong time, which must not move the rate. */
		int64_t ns = length * NS_PER_S / hz * (i % 50 ? 1 : 3);

		sink_printf(&csv, "%" PRId64 ",%" PRId64 ",1,1,%zu,1,draw,0.000,%.3f\n", ticks,
			    ticks + length, i, (double)ns / 1000);
		ends_ns[i] = (ticks + length) * NS_PER_S / hz;
		ticks += length + random_between(&random, 0, 500);
	}
	store = store_from(sink_contents(&csv), NULL);
	ck_assert_int_eq(store.spans.count, 2 + ARRAY_SIZE(ends_ns));
	for (size_t i = 0; i < ARRAY_SIZE(ends_ns); i++)
		ck_assert_int_eq(store.spans.at[2 + i].end_ns, ends_ns[i]);
	store_free(&store);
	sink_free(&csv);
}

START_TEST(random_damage_gives_a_sound_model_or_an_error)
{
	struct options options = default_options();
	uint64_t random = 3;

	for (int round = 0; round < 500; round++) {
		struct text csv = source_file("test-data/mesa/draws.csv");
		struct store store;
		struct error error;

		for (int i = 0; i < 6; i++)
			((char *)csv.at)[random_next(&random) % csv.length] =
				"0999,.x\n\""[random_next(&random) % 10];
		if (try_store(&store, csv, &options, &error) == READ_TRACE)
			assert_store_is_sound(&store);
		store_free(&store);
		free((char *)csv.at);
	}
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, draws_lie_in_batches_and_frames);
	tcase_add_loop_test(tests, each_release_is_read_with_and_without_its_header, 0,
			    ARRAY_SIZE(releases));
	tcase_add_test(tests, columns_go_by_name);
	tcase_add_test(tests, timestamps_wrap_at_36_bits);
	tcase_add_test(tests, a_row_of_merged_events_is_busy_for_their_sum);
	tcase_add_test(tests, cpu_rows_are_instants);
	tcase_add_test(tests, warnings_torn_lines_and_runs_of_nul);
	tcase_add_test(tests, other_tables_are_no_trace);
	tcase_add_loop_test(tests, random_draws_get_their_true_times, 0, 5);
	tcase_add_test(tests, random_damage_gives_a_sound_model_or_an_error);
}
