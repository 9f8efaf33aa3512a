#include "timelines/unitrace/twins.h"

#include "base/units.h"

/* The files of a run are read one after another, or nearly: a result folder has about this many. */
#define SOURCES_SEARCHED 8
#define SLICES_COMPARED 64

/* The works of one kind that one source has in the store. */
struct copy {
	uint32_t source;
	enum work_kind kind;
	size_t first_span; /* of the source */
	size_t end_span;
	size_t count;
	size_t matches; /* how many of the dump's first slices it also has */
};

static size_t slice_count(const struct dump *dump, enum work_kind kind)
{
	return kind == WORK_CALL ? dump->calls.count : dump->commands.count;
}

static size_t first_span_of(const struct store *store, uint32_t source)
{
	size_t low = 0, high = store->spans.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (store->works.at[store->spans.at[middle].work].source < source)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The clocks differ, and old JSON has whole microseconds, so this is all that two copies share. */
static uint64_t likeness(name_t name, name_t context, int64_t duration_ns)
{
	return map_key(name, context) * 0x9e3779b97f4a7c15 + (uint64_t)(duration_ns / NS_PER_US);
}

static void survey(const struct store *store, const struct dump *dump, struct copy *copy)
{
	struct map wanted = { 0 };

	for (size_t i = 0; i < min_size(slice_count(dump, copy->kind), SLICES_COMPARED); i++) {
		const struct slice *slice =
			copy->kind == WORK_CALL ? &dump->calls.at[i] : &dump->commands.at[i].slice;
		uint32_t *count =
			map_put(&wanted, likeness(slice->name, dump->lanes.at[slice->lane].context,
						  slice->duration_ns));

		*count = *count == NONE ? 1 : *count + 1;
	}
	for (size_t i = copy->first_span; i < copy->end_span; i++) {
		const struct span *span = &store->spans.at[i];
		const struct work *work = &store->works.at[span->work];
		uint64_t key =
			likeness(work->name, span_track(store, span)->name, span->raw_duration_ns);

		if (work->kind != copy->kind || span->phase < PHASE_EXECUTE)
			continue;
		copy->count++;
		if (map_get(&wanted, key) != NONE) {
			copy->matches += map_get(&wanted, key);
			*map_put(&wanted, key) = 0;
		}
	}
	map_free(&wanted);
}

static bool share_result_folder(const char *a, const char *b)
{
	const char *name_a = basename(a), *name_b = basename(b);

	return name_a - a == name_b - b && !strncmp(a, b, (size_t)(name_a - a)) &&
	       (!strcmp(name_a, "chrome_trace.json") || !strcmp(name_b, "chrome_trace.json")) &&
	       (!strcmp(name_a, "device_timeline.txt") || !strcmp(name_b, "device_timeline.txt") ||
		!strcmp(name_a, "call_logging.txt") || !strcmp(name_b, "call_logging.txt"));
}

/* What was found in the spans goes with them: the fuller copy states it again. */
static void withdraw(struct store *store, const struct copy *copy)
{
	int64_t withdrawn[FINDING_KIND_COUNT] = { 0 };
	size_t kept = copy->first_span, findings = 0;

	for (size_t i = kept; i < store->spans.count; i++) {
		struct span span = store->spans.at[i];

		if (i >= copy->end_span || store->works.at[span.work].kind != copy->kind)
			store->spans.at[kept++] = span;
		else if (span.finding && span.phase >= PHASE_EXECUTE)
			withdrawn[span.finding]++;
	}
	store->spans.count = kept;
	vec_for_each(finding, &store->findings) {
		int64_t share = min_i64(withdrawn[finding->kind], finding->count);

		withdrawn[finding->kind] -= share;
		finding->count -= share;
		if (finding->count)
			store->findings.at[findings++] = *finding;
	}
	store->findings.count = findings;
	findings_sort(&store->findings);
}

static void drop(struct dump *dump, enum work_kind kind)
{
	if (kind == WORK_COMMAND) {
		dump->commands.count = 0;
		return;
	}
	dump->calls.count = 0;
	vec_for_each(command, &dump->commands)
		command->submitter = command->waiter = NONE;
}

static void resolve(struct build *build, struct dump *dump, struct copy copy, bool is_json)
{
	struct store *store = build->store;
	size_t own = slice_count(dump, copy.kind);
	const char *path = store_string(store, store->sources.at[copy.source].path);

	if (!own)
		return;
	copy.first_span = first_span_of(store, copy.source);
	copy.end_span = first_span_of(store, copy.source + 1);
	survey(store, dump, &copy);
	if (!copy.count || (!share_result_folder(path, build->path) &&
			    copy.matches < min_size(min_size(own, copy.count), SLICES_COMPARED)))
		return;
	if (own + is_json > copy.count)
		withdraw(store, &copy);
	else
		drop(dump, copy.kind);
	finding_count(store, FINDING_DUPLICATE_RECORDS, (int64_t)min_size(own, copy.count));
}

void twins_resolve(struct build *build, struct dump *dump)
{
	struct store *store = build->store;
	bool is_json = !strcmp(dump->format, FORMAT_UNITRACE_JSON);
	name_t other = store_name(store, is_json ? FORMAT_UNITRACE_TEXT : FORMAT_UNITRACE_JSON);
	size_t count = store->sources.count;

	if (!is_json && strcmp(dump->format, FORMAT_UNITRACE_TEXT) != 0)
		return;
	for (size_t source = count - min_size(count, SOURCES_SEARCHED); source < count; source++) {
		if (store->sources.at[source].format != other)
			continue;
		resolve(build, dump, (struct copy){ source, WORK_COMMAND }, is_json);
		resolve(build, dump, (struct copy){ source, WORK_CALL }, is_json);
	}
}
