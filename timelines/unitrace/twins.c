#include "timelines/unitrace/twins.h"

#include "base/units.h"

/* The files of a run are read one after another, or nearly: a result folder has about this many. */
#define SOURCES_SEARCHED 8
#define SPANS_COMPARED 64

/* The commands, or the calls, of one source. */
struct copy {
	struct span_list spans; /* a stretch that holds them all */
	size_t count;
	bool is_repeat;
};

static struct copy *copy_of(struct copy *copies, const struct work *work)
{
	return &copies[2 * work->source + (work->kind == WORK_COMMAND)];
}

static bool is_own_time(const struct span *span)
{
	return span->phase == PHASE_EXECUTE || span->phase == PHASE_CALL;
}

static struct copy *find_copies(const struct store *store)
{
	struct copy *copies = xcalloc(2 * store->sources.count, sizeof(*copies));

	vec_for_each(span, &store->spans) {
		struct copy *copy = copy_of(copies, &store->works.at[span->work]);

		if (!is_own_time(span))
			continue;
		if (!copy->count++)
			copy->spans.at = span;
		copy->spans.count = (size_t)(span + 1 - copy->spans.at);
	}
	return copies;
}

/* The clocks differ, and old JSON has whole microseconds, so this is all that two copies share. */
static uint64_t likeness(const struct store *store, const struct span *span)
{
	return hash_mix(map_key(store->works.at[span->work].name, span_track(store, span)->name),
			0) +
	       (uint64_t)(span->raw_duration_ns / NS_PER_US);
}

/* Whether @whole has all the first spans of @part. */
static bool holds_start_of(const struct store *store, const struct copy *whole,
			   const struct copy *part)
{
	struct map missing = { 0 };
	size_t found = 0;
	bool holds;

	vec_for_each(span, &part->spans)
		if (is_own_time(span) && missing.count < SPANS_COMPARED)
			*map_put(&missing, likeness(store, span)) = true;
	vec_for_each(span, &whole->spans) {
		if (is_own_time(span) && map_get(&missing, likeness(store, span)) == true) {
			*map_put(&missing, likeness(store, span)) = false;
			found++;
		}
	}
	holds = found == missing.count;
	map_free(&missing);
	return holds;
}

static bool share_result_folder(const char *a, const char *b)
{
	const char *name_a = basename(a), *name_b = basename(b);

	return name_a - a == name_b - b && !strncmp(a, b, (size_t)(name_a - a)) &&
	       (!strcmp(name_a, "chrome_trace.json") || !strcmp(name_b, "chrome_trace.json")) &&
	       (!strcmp(name_a, "device_timeline.txt") || !strcmp(name_b, "device_timeline.txt") ||
		!strcmp(name_a, "call_logging.txt") || !strcmp(name_b, "call_logging.txt"));
}

static void compare(struct store *store, struct copy *json, struct copy *text, bool are_siblings)
{
	struct copy *part = text->count > json->count ? json : text;

	if (!part->count || json->is_repeat || text->is_repeat ||
	    (!are_siblings && !holds_start_of(store, part == json ? text : json, part)))
		return;
	part->is_repeat = true;
	finding_count(store, FINDING_DUPLICATE_RECORDS, (int64_t)part->count);
}

/* A repair that both copies needed is reported once. What only a log tells of its calls stays. */
static void leave_out_repeats(struct store *store, struct copy *copies)
{
	int64_t repeated[FINDING_KIND_COUNT] = { 0 };
	size_t spans = 0, edges = 0;
	struct findings findings = { 0 };

	vec_for_each(span, &store->spans) {
		if (!copy_of(copies, &store->works.at[span->work])->is_repeat)
			store->spans.at[spans++] = *span;
		else if (span->phase == PHASE_EXECUTE)
			repeated[span->finding]++;
	}
	store->spans.count = spans;
	vec_for_each(edge, &store->edges)
		if (!copy_of(copies, &store->works.at[edge->from])->is_repeat &&
		    !copy_of(copies, &store->works.at[edge->to])->is_repeat)
			store->edges.at[edges++] = *edge;
	store->edges.count = edges;
	vec_for_each(finding, &store->findings) {
		int64_t share = min_i64(repeated[finding->kind], finding->count);

		repeated[finding->kind] -= share;
		finding->count -= share;
		if (finding->count)
			findings_add(&findings, *finding);
	}
	findings_free(&store->findings);
	store->findings = findings;
}

static void resolve_twins(struct store *store)
{
	name_t json_format = store_name(store, FORMAT_UNITRACE_JSON);
	name_t text_format = store_name(store, FORMAT_UNITRACE_TEXT);
	const struct source *sources = store->sources.at;
	struct copy *copies = NULL;

	for (size_t json = 0; json < store->sources.count; json++) {
		for (size_t text = json - min_size(json, SOURCES_SEARCHED);
		     text < min_size(store->sources.count, json + SOURCES_SEARCHED + 1); text++) {
			if (sources[json].format != json_format ||
			    sources[text].format != text_format)
				continue;
			if (!copies)
				copies = find_copies(store);
			for (size_t kind = 0; kind < 2; kind++)
				compare(store, &copies[2 * json + kind], &copies[2 * text + kind],
					share_result_folder(
						store_string(store, sources[json].path),
						store_string(store, sources[text].path)));
		}
	}
	if (copies)
		leave_out_repeats(store, copies);
	free(copies);
}

void twins_request(struct store *store)
{
	vec_for_each(pass, &store->passes)
		if (*pass == resolve_twins)
			return;
	*vec_push(&store->passes) = resolve_twins;
}
