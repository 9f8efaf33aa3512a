#include "tests/support.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/summary.h"
#include "reports/json.h"
#include "tests/exercise.h"

struct options default_options(void)
{
	struct options options;
	struct error error;

	ck_assert_int_eq(
		options_parse(&options, COMMAND_REPORT, 1, (char *[]){ "gtline", NULL }, &error),
		0);
	return options;
}

enum read_result try_store(struct store *store, struct text bytes, const struct options *options,
			   struct error *error)
{
	int fd = memfd_create("test", 0);
	struct input_file file = { xasprintf("/proc/self/fd/%d", fd), "test", false };
	enum read_result result;

	ck_assert_int_eq(write(fd, bytes.at, bytes.length), bytes.length);
	store_init(store);
	result = load_files(store, &(input_files){ &file, 1, 1 }, &options->read, error);
	if (result == READ_TRACE && store_seal(store, &options->seal, error))
		result = READ_FAILED;
	free(file.path);
	close(fd);
	return result;
}

struct store store_from(struct text bytes, const struct options *options)
{
	struct options defaults = default_options();
	struct error error = { "" };
	struct store store;
	enum read_result result = try_store(&store, bytes, options ? options : &defaults, &error);

	ck_assert_msg(result == READ_TRACE, "%s", error.message);
	assert_store_is_sound(&store);
	return store;
}

struct view view_of(const struct store *store, const struct options *options)
{
	struct error error = { "" };
	struct view view;

	ck_assert_msg(!select_view(&view, (struct store *)store,
				   options ? &options->selection : &SELECT_ALL, &error),
		      "%s", error.message);
	summarise(&view, options ? options->read.threads : 1);
	return view;
}

json_t *summary_of(const struct store *store, const struct options *options)
{
	struct view view = view_of(store, options);
	struct sink out = sink_to(SINK_MEMORY);
	json_t *summary;

	writer_by_name("json")->write(&out, &view, NULL);
	summary = json_loadb(out.bytes.at, out.bytes.count, 0, NULL);
	ck_assert_ptr_nonnull(summary);
	sink_free(&out);
	view_free(&view);
	return summary;
}

char *written(const struct store *store, const char *format)
{
	struct sink out = sink_to(SINK_MEMORY);
	struct view view = view_of(store, NULL);

	writer_by_name(format)->write(&out, &view, &(struct report_options){ .width = 80 });
	view_free(&view);
	sink_char(&out, '\0');
	return out.bytes.at;
}

int64_t finding_total(const struct store *store, const char *code)
{
	struct view view = view_of(store, NULL);
	bool known = false;
	int64_t total = 0;

	for (size_t kind = FINDING_NONE + 1; kind < FINDING_KIND_COUNT; kind++)
		known |= !strcmp(finding_table[kind].code, code);
	ck_assert_msg(known, "there is no finding %s", code);
	vec_for_each(finding, &view.findings)
		if (!strcmp(finding_table[finding->kind].code, code))
			total += finding->count;
	view_free(&view);
	return total;
}

struct text source_file(const char *path)
{
	char *full_path = xasprintf("%s/%s", SOURCE_DIR, path), *bytes;
	int fd = open(full_path, O_RDONLY);
	struct stat status = { 0 };

	ck_assert_msg(fd >= 0 && !fstat(fd, &status), "cannot open %s", full_path);
	bytes = xcalloc((size_t)status.st_size + 1, 1);
	ck_assert_int_eq(read(fd, bytes, (size_t)status.st_size), status.st_size);
	close(fd);
	free(full_path);
	return (struct text){ bytes, (size_t)status.st_size };
}

static char *everything_from(struct text bytes, unsigned int threads, size_t chunk_bytes)
{
	struct options options = default_options();
	struct store store;
	char *spans, *summary, *both;

	options.read.threads = threads;
	options.read.chunk_bytes = chunk_bytes;
	store = store_from(bytes, &options);
	spans = written(&store, "csv");
	summary = written(&store, "json");
	both = xasprintf("%s%s", spans, summary);
	free(spans);
	free(summary);
	store_free(&store);
	return both;
}

void assert_chunking_is_invisible(struct text bytes)
{
	static const size_t chunk_sizes[] = { 1, 97, 4096, 50000 };
	char *whole = everything_from(bytes, 1, bytes.length + 1);

	for (size_t i = 0; i < ARRAY_SIZE(chunk_sizes); i++) {
		char *chunked = everything_from(bytes, i + 1, chunk_sizes[i]);

		ck_assert_msg(!strcmp(whole, chunked), "differs in chunks of %zu", chunk_sizes[i]);
		free(chunked);
	}
	free(whole);
}

void assert_store_is_sound(const struct store *store)
{
	struct view view = view_of(store, NULL);
	const char *flaw = view_flaw(&view);

	ck_assert_msg(!flaw, "unsound store: %s", flaw);
	view_free(&view);
}

int main(void)
{
	Suite *suite = suite_create(program_invocation_short_name);
	TCase *tests = tcase_create("all");
	SRunner *runner = srunner_create(suite);
	int failures;

	tcase_set_timeout(tests, 300);
	add_tests(tests);
	suite_add_tcase(suite, tests);
	srunner_run_all(runner, CK_ENV);
	failures = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
