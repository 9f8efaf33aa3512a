#include "analysis/sequences.h"

#include "base/sink.h"

/* Earlier places are looked up by the steps that start there: by this many, then by one. */
#define KEY_STEPS 4
#define LEAST_SHARE_BYTES 256
/* In one loop. */
#define MOST_KINDS_OF_POLL 8

static const struct column columns[] = {
	{ "process", NULL, COLUMN_TEXT },
	{ "thread", NULL, COLUMN_TEXT },
	{ "steps", NULL, COLUMN_TEXT },
	{ "omitted_steps", NULL, COLUMN_COUNT },
};

static const struct table_kind sequences_table = { "call_sequences", NULL, TABLE_COLUMNS(columns) };

/* The calls that a program repeats for as long as it has to wait, by how their names end. */
static const char *const poll_endings[] = { "QueryStatus", "Synchronize" };

static void release_nothing(void *state)
{
	(void)state;
}

static const struct annex_kind whole_annex = { sizeof(bool), release_nothing };

struct sequence {
	step_vec steps;
	size_t polls_from; /* where the polls at the end begin */
};

struct collector {
	struct view *view;
	struct sequence *sequences; /* by track */
	struct map known;	    /* from a call's name and outcome to a place in kinds */
	VEC(struct step_kind {
		name_t step;
		bool is_poll;
	}) kinds;
};

void sequences_keep_whole(struct store *store)
{
	store_annex(store, &whole_annex);
}

static struct step_kind classify(struct view *view, name_t call, name_t outcome)
{
	struct text name = names_text(view->names, call);
	struct step_kind kind = { call, false };

	if (outcome) {
		const char *result = view_string(view, outcome);

		kind.step = names_printf(view->names, "%s=%.*s", name.at, (int)strcspn(result, " "),
					 result);
		return kind;
	}
	for (size_t i = 0; i < ARRAY_SIZE(poll_endings); i++)
		kind.is_poll |= text_ends_with(name, text_of(poll_endings[i]));
	return kind;
}

/* What sets a call apart from one that went well, or 0. */
static name_t outcome_of(struct view *view, const struct span *span)
{
	if (span->finding == FINDING_NEVER_RETURNED)
		return view_name(view, finding_table[span->finding].code);
	if (span->finding == FINDING_FAILED_CALL || span->finding == FINDING_TOLERATED_FAILURE)
		return view->store->works.at[span->work].detail;
	return 0;
}

static void add_call(struct collector *collector, const struct span *span)
{
	struct view *view = collector->view;
	const struct work *call = &view->store->works.at[span->work];
	name_t outcome = outcome_of(view, span);
	uint32_t *known = map_put(&collector->known, map_key(call->name, outcome));
	struct sequence *sequence = &collector->sequences[call->track];
	struct step_kind kind;

	if (*known == NONE) {
		*known = collector->kinds.count;
		*vec_push(&collector->kinds) = classify(view, call->name, outcome);
	}
	kind = collector->kinds.at[*known];
	for (size_t i = sequence->polls_from; kind.is_poll && i < sequence->steps.count; i++)
		if (sequence->steps.at[i] == kind.step)
			return;
	*vec_push(&sequence->steps) = kind.step;
	if (!kind.is_poll || sequence->steps.count - sequence->polls_from > MOST_KINDS_OF_POLL)
		sequence->polls_from = sequence->steps.count;
}

struct copy {
	size_t length;
	size_t distance;
};

/* The copy for @at from the last place that began with the same @key_steps. Notes @at as that. */
static struct copy find_copy(struct map *places, const step_vec *steps, size_t at, size_t key_steps)
{
	size_t key_bytes = min_size(key_steps, steps->count - at) * sizeof(name_t);
	uint32_t *place = map_put(
		places, text_hash((struct text){ (const char *)(steps->at + at), key_bytes }));
	struct copy copy = { 0, at - *place };

	while (*place != NONE && at + copy.length < steps->count &&
	       steps->at[at + copy.length] == steps->at[*place + copy.length])
		copy.length++;
	*place = at;
	return copy;
}

/* Writes @steps until @out holds @budget_bytes, and returns how many that was. */
static size_t compress(struct sink *out, const struct names *names, const step_vec *steps,
		       size_t budget_bytes)
{
	struct map places = { 0 };
	size_t at = 0;

	while (at < steps->count && out->bytes.count < budget_bytes) {
		struct copy copy = find_copy(&places, steps, at, 1), longer = { 0 };

		if (at + 1 < steps->count)
			longer = find_copy(&places, steps, at, KEY_STEPS);
		if (longer.length > copy.length)
			copy = longer;
		if (copy.length) {
			sink_unsigned(out, copy.length);
			sink_char(out, '<');
			sink_unsigned(out, copy.distance);
		} else {
			sink_text(out, names_text(names, steps->at[at]));
		}
		sink_char(out, ' ');
		at += max_size(copy.length, 1);
	}
	map_free(&places);
	return at;
}

static void add_rows(struct view *view, const struct sequence *sequences)
{
	const struct store *store = view->store;
	bool whole = store_find_annex(store, &whole_annex);
	size_t budget_bytes = SEQUENCE_BUDGET_BYTES, threads = 0;
	struct sink text = sink_to(SINK_MEMORY);

	for (size_t i = 0; i < store->tracks.count; i++)
		threads += sequences[i].steps.count > 0;
	vec_for_each(context, &store->tracks) {
		const step_vec *steps = &sequences[context - store->tracks.at].steps;
		size_t share_bytes = max_size(budget_bytes / max_size(threads, 1),
					      min_size(budget_bytes, LEAST_SHARE_BYTES));
		size_t kept;

		if (!steps->count)
			continue;
		text.bytes.count = 0;
		kept = compress(&text, view->names, steps, whole ? SIZE_MAX : share_bytes);
		budget_bytes -= min_size(budget_bytes, text.bytes.count);
		threads--;
		table_add(view_table(view, &sequences_table),
			  { .name = track_process_name(store, context) }, { .name = context->name },
			  { .name = names_add(view->names, text_trim_end(sink_contents(&text))) },
			  { .integer = (int64_t)(steps->count - kept) });
	}
	sink_free(&text);
}

void sequences_summarise(struct view *view)
{
	const struct store *store = view->store;
	struct collector collector = { view };

	vec_for_each(source, &store->sources)
		if (source->capabilities.shows_every_call && !collector.sequences)
			collector.sequences = xcalloc(store->tracks.count, sizeof(struct sequence));
	if (!collector.sequences)
		return;
	vec_for_each(span, &view->spans)
		if (span->phase == PHASE_CALL && store->works.at[span->work].kind == WORK_CALL &&
		    span_source(store, span)->capabilities.shows_every_call)
			add_call(&collector, span);
	add_rows(view, collector.sequences);
	for (size_t i = 0; i < store->tracks.count; i++)
		vec_free(&collector.sequences[i].steps);
	free(collector.sequences);
	vec_free(&collector.kinds);
	map_free(&collector.known);
}

static bool expand_copy(step_vec *steps, struct text word, size_t most)
{
	uint64_t length, distance = 0;
	const char *end = scan_decimal(word.at, &length);

	if (*end == '<')
		end = scan_decimal(end + 1, &distance);
	if (end != text_end(word) || !distance || distance > steps->count ||
	    length > most - steps->count)
		return false;
	vec_reserve(steps, length);
	for (; length--; steps->count++)
		steps->at[steps->count] = steps->at[steps->count - distance];
	return true;
}

bool sequence_expand(step_vec *steps, struct names *names, const char *text, size_t most)
{
	while (*(text += strspn(text, " "))) {
		struct text word = { text, strcspn(text, " ") };

		if (steps->count >= most)
			return false;
		if (!is_digit(*text))
			*vec_push(steps) = names_add(names, word);
		else if (!expand_copy(steps, word, most))
			return false;
		text = text_end(word);
	}
	return true;
}
