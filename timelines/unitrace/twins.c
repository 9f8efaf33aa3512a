#include "timelines/unitrace/twins.h"

#include <fnmatch.h>

#include "base/units.h"
#include "store/recorded.h"

/* The files of a run are read one after another, or nearly: a result folder has about this many. */
#define SOURCES_SEARCHED 8
#define SPANS_COMPARED 64

/* The formats in which one tool may write one run. */
static const struct pairing {
	const char *json;
	const char *text;
	/* Both formats give a command's thread, and a call's length to the microsecond. */
	bool names_threads;
	const char *json_name;	/* of the file, where the tool chooses it */
	const char *text_names; /* a shell pattern */
} pairings[] = {
	{ FORMAT_UNITRACE_JSON, FORMAT_UNITRACE_TEXT, true, "chrome_trace.json",
	  "@(device_timeline|call_logging).txt" },
	{ FORMAT_ONETRACE_JSON, FORMAT_UNITRACE_TEXT },
	{ FORMAT_CLILOADER_JSON, FORMAT_CLILOADER_CALLS, false, "clintercept_trace.json",
	  "clintercept_log.txt" },
	{ FORMAT_CLILOADER_JSON, FORMAT_CLILOADER_TIMELINE, false, "clintercept_trace.json",
	  "clintercept_log.txt" },
};

/* The commands, or the calls, of one source. */
struct copy {
	struct span_list spans; /* a stretch that holds them all */
	size_t count;
	uint64_t name_sum; /* of the hashes of their names */
	bool has_twin;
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
		copy->name_sum += hash_mix(store->works.at[span->work].name, 0);
		if (!copy->count++)
			copy->spans.at = span;
		copy->spans.count = (size_t)(span + 1 - copy->spans.at);
	}
	return copies;
}

/* The clocks differ, and old JSON has whole microseconds, so this is all that two copies share. */
static uint64_t likeness(const struct store *store, const struct pairing *pairing,
			 const struct span *span)
{
	name_t thread = pairing->names_threads ? span_track(store, span)->name : 0;

	return hash_mix(map_key(store->works.at[span->work].name, thread), 0) +
	       (uint64_t)(span_recorded(store, span).duration_ns / NS_PER_US);
}

/* Whether @whole has all the first spans of @part. */
static bool holds_start_of(const struct store *store, const struct pairing *pairing,
			   const struct copy *whole, const struct copy *part)
{
	struct map missing = { 0 };
	size_t found = 0;
	bool holds;

	vec_for_each(span, &part->spans)
		if (is_own_time(span) && missing.count < SPANS_COMPARED)
			*map_put(&missing, likeness(store, pairing, span)) = true;
	vec_for_each(span, &whole->spans) {
		uint64_t key = likeness(store, pairing, span);

		if (is_own_time(span) && map_get(&missing, key) == true) {
			*map_put(&missing, key) = false;
			found++;
		}
	}
	holds = found == missing.count;
	map_free(&missing);
	return holds;
}

/* Whether the tool itself gave the two files these names, in one folder. */
static bool are_siblings(const struct pairing *pairing, const char *json, const char *text)
{
	const char *json_name = basename(json), *text_name = basename(text);

	return pairing->json_name && json_name - json == text_name - text &&
	       !strncmp(json, text, (size_t)(json_name - json)) &&
	       !strcmp(json_name, pairing->json_name) &&
	       !fnmatch(pairing->text_names, text_name, FNM_EXTMATCH);
}

/* Ranks make the same calls, so a dump is the twin of only one log that has no more to go by. */
static bool have_same_names(const struct copy *json, const struct copy *text)
{
	return !json->has_twin && json->count == text->count && json->name_sum == text->name_sum;
}

static void compare(struct store *store, const struct pairing *pairing, struct copy *copies,
		    size_t json_source, size_t text_source)
{
	const char *json_path = store_string(store, store->sources.at[json_source].path);
	const char *text_path = store_string(store, store->sources.at[text_source].path);
	bool names_suffice = !pairing->names_threads;

	for (size_t is_command = 2; is_command--;) {
		struct copy *json = &copies[2 * json_source + is_command];
		struct copy *text = &copies[2 * text_source + is_command];
		struct copy *part = text->count > json->count ? json : text;

		if (!part->count || json->is_repeat || text->is_repeat ||
		    !(are_siblings(pairing, json_path, text_path) ||
		      (!is_command && names_suffice && have_same_names(json, text)) ||
		      holds_start_of(store, pairing, part == json ? text : json, part)))
			continue;
		part->is_repeat = json->has_twin = names_suffice = true;
		finding_count(store, FINDING_DUPLICATE_RECORDS, (int64_t)part->count);
	}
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

static const struct pairing *pairing_of(const struct store *store, size_t json, size_t text)
{
	for (const struct pairing *pairing = pairings; pairing < pairings + ARRAY_SIZE(pairings);
	     pairing++)
		if (!strcmp(store_string(store, store->sources.at[json].format), pairing->json) &&
		    !strcmp(store_string(store, store->sources.at[text].format), pairing->text))
			return pairing;
	return NULL;
}

/* Commands take the place of a timing summary, which is wrong if that is of another run. */
static void check_totals(struct store *store)
{
	int64_t summarised = 0, executed = 0;

	vec_for_each(total, &store->totals)
		if (total->kind == WORK_COMMAND)
			summarised = add_saturating(summarised, total->count);
	for (size_t i = 0; summarised && i < store->spans.count; i++)
		executed += store->spans.at[i].phase == PHASE_EXECUTE;
	if (executed && summarised > executed)
		finding_state(store, FINDING_UNCOUNTED_TOTALS, summarised - executed, NONE,
			      "The timing summaries have %s commands and the timelines only %s. "
			      "The summaries were left out.",
			      units_count(summarised).text, units_count(executed).text);
}

static void resolve_twins(struct store *store)
{
	struct copy *copies = NULL;

	for (size_t json = 0; json < store->sources.count; json++) {
		for (size_t text = json - min_size(json, SOURCES_SEARCHED);
		     text < min_size(store->sources.count, json + SOURCES_SEARCHED + 1); text++) {
			const struct pairing *pairing = pairing_of(store, json, text);

			if (pairing && !copies)
				copies = find_copies(store);
			if (pairing)
				compare(store, pairing, copies, json, text);
		}
	}
	if (copies)
		leave_out_repeats(store, copies);
	free(copies);
	check_totals(store);
}

void twins_request(struct store *store)
{
	vec_for_each(pass, &store->passes)
		if (*pass == resolve_twins)
			return;
	*vec_push(&store->passes) = resolve_twins;
}
