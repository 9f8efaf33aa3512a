/*
 * Spans as columns, in blocks that can be decoded alone. Every span has a style, which says what
 * other columns have a number for it. reports/viewer/blocks.js is the reader.
 */
#include "reports/html_data.h"

#define BLOCK_SPANS 16384

enum block_column {
	STYLES,
	PLACES,
	IDS,
	SUBMITTERS,
	WAITERS,
	STARTS,
	ENDS,
	RAW_STARTS,
	RAW_ENDS,
	BLOCK_COLUMNS,
};

/* The lowest bits are enum span_flag. */
enum style_field {
	FIRST_OF_WORK = 1 << 3,
	HAS_PLACE = 1 << 4,
	HAS_ID = 1 << 5,
	ID_IS_NAME = 1 << 6,
	HAS_SUBMITTER = 1 << 7,
	HAS_WAITER = 1 << 8,
	/* These two are for STARTS. The other columns of times have the pairs of bits above. */
	HAS_STEP = 1 << 9,
	FROM_PEER = 1 << 10,
};

#define SPAN_FLAGS (FIRST_OF_WORK - 1)

/* How many times nearer a peer's time must be, to be worth a style of its own. */
#define PEER_ADVANTAGE 64

/* The last span of a phase. Coalesced requests start at its end, and share its other times. */
struct peer {
	int64_t end_ns;
	int64_t raw_start_ns;
	int64_t raw_end_ns;
};

/* What the next numbers of a block are counted from. */
struct bases {
	struct place place;
	int64_t work_start_ns;
	int64_t end_ns;
	int64_t submitter;
	int64_t waiter;
	struct peer peers[PHASE_COUNT];
};

struct last_id {
	uint64_t id;
	size_t block;
};

struct encoder {
	struct page *page;
	struct sink columns[BLOCK_COLUMNS];
	struct map style_numbers;
	struct map place_numbers;
	struct last_id *last_ids; /* by context, since ids count up on each */
	uint32_t *waiters;	  /* by work: the call that saw it complete plus one, or 0 */
	size_t block;
	struct bases bases;
};

static uint32_t style_number(struct encoder *encoder, const struct style *style)
{
	uint64_t small = style->fields | (uint64_t)style->kind << 24 |
			 (uint64_t)style->phase << 32 | (uint64_t)style->quality << 40 |
			 (uint64_t)style->finding << 48;
	uint64_t key = map_key(style->name, style->detail) * 0xbf58476d1ce4e5b9 +
		       style->reason * 0x94d049bb133111eb + small;

	/* Styles whose hashes collide take the next free key. */
	for (;; key++) {
		uint32_t *number = map_put(&encoder->style_numbers, key);

		if (*number == NONE) {
			*vec_push(&encoder->page->styles) = *style;
			return *number = encoder->page->styles.count - 1;
		}
		if (!memcmp(&encoder->page->styles.at[*number], style, sizeof(*style)))
			return *number;
	}
}

static uint32_t put_place(struct encoder *encoder, struct place place)
{
	uint32_t *number;

	if (!memcmp(&place, &encoder->bases.place, sizeof(place)))
		return 0;
	number = map_put(&encoder->place_numbers, map_key(place.context, place.engine));
	if (*number == NONE) {
		*number = encoder->page->places.count;
		*vec_push(&encoder->page->places) = place;
	}
	column_put(&encoder->columns[PLACES], *number);
	encoder->bases.place = place;
	return HAS_PLACE;
}

/*
 * Puts @time_ns as a step from @usual_ns or @peer_ns, unless that is 0. Returns the style's bits.
 */
static inline uint32_t put_time(struct encoder *encoder, enum block_column column, int64_t time_ns,
				int64_t usual_ns, int64_t peer_ns)
{
	bool from_peer = distance(peer_ns, time_ns) < distance(usual_ns, time_ns) / PEER_ADVANTAGE;
	int64_t base_ns = from_peer ? peer_ns : usual_ns;

	if (time_ns != base_ns)
		column_put_step(&encoder->columns[column], base_ns, time_ns);
	return ((time_ns != base_ns ? HAS_STEP : 0) | (from_peer ? FROM_PEER : 0))
	       << 2 * (column - STARTS);
}

/* A work starts near the one before it, and its other spans mostly where the last one ended. */
static uint32_t put_times(struct encoder *encoder, const struct span *span, bool is_first)
{
	struct bases *bases = &encoder->bases;
	struct peer *peer = &bases->peers[span->phase];
	int64_t raw_end_ns = (int64_t)((uint64_t)span->raw_start_ns + span->raw_duration_ns);
	uint32_t fields = put_time(encoder, STARTS, span->start_ns,
				   is_first ? bases->work_start_ns : bases->end_ns, peer->end_ns) |
			  put_time(encoder, ENDS, span->end_ns, span->start_ns, peer->end_ns) |
			  put_time(encoder, RAW_STARTS, span->raw_start_ns, span->start_ns,
				   peer->raw_start_ns) |
			  put_time(encoder, RAW_ENDS, raw_end_ns, span->end_ns, peer->raw_end_ns);

	if (is_first)
		bases->work_start_ns = span->start_ns;
	bases->end_ns = span->end_ns;
	*peer = (struct peer){ span->end_ns, span->raw_start_ns, raw_end_ns };
	return fields;
}

static uint32_t put_id(struct encoder *encoder, const struct work *work)
{
	struct last_id *last = &encoder->last_ids[work->track];
	bool is_name = work->id_kind == ID_NAME;
	uint64_t id = is_name ? page_name(encoder->page, work->id) : work->id;

	if (work->id_kind == ID_NONE)
		return 0;
	column_put_step(&encoder->columns[IDS],
			last->block == encoder->block ? (int64_t)last->id : 0, (int64_t)id);
	*last = (struct last_id){ id, encoder->block };
	return is_name ? HAS_ID | ID_IS_NAME : HAS_ID;
}

static bool put_link(struct sink *column, int64_t *base, uint32_t span)
{
	if (span == NONE)
		return false;
	column_put_step(column, *base, span);
	*base = span;
	return true;
}

static uint32_t put_work(struct encoder *encoder, uint32_t index)
{
	const struct store *store = encoder->page->store;
	const struct work *work = &store->works.at[index];
	uint32_t fields = FIRST_OF_WORK | put_id(encoder, work);

	if (put_link(&encoder->columns[SUBMITTERS], &encoder->bases.submitter,
		     page_span_of(encoder->page, store_origin_of(store, index, EDGE_SUBMIT))))
		fields |= HAS_SUBMITTER;
	if (put_link(&encoder->columns[WAITERS], &encoder->bases.waiter,
		     page_span_of(encoder->page, encoder->waiters[index] - 1)))
		fields |= HAS_WAITER;
	return fields;
}

static void put_span(struct encoder *encoder, size_t index)
{
	const struct view *view = encoder->page->view;
	const struct span *span = &view->spans.at[index];
	const struct work *work = &view->store->works.at[span->work];
	const uint32_t *numbers = encoder->page->track_numbers;
	bool is_first = !index || span[-1].work != span->work;
	uint32_t fields = span->flags & SPAN_FLAGS;
	struct style style;

	fields |= put_place(encoder,
			    (struct place){ numbers[work->track],
					    span->engine == NONE ? NONE : numbers[span->engine] });
	fields |= put_times(encoder, span, is_first);
	if (is_first)
		fields |= put_work(encoder, span->work);
	style = (struct style){ work->name, work->detail, span->reason,	 fields,
				work->kind, span->phase,  span->quality, span->finding };
	column_put(&encoder->columns[STYLES], style_number(encoder, &style));
}

static void put_block(struct sink *out, struct encoder *encoder)
{
	const struct view *view = encoder->page->view;
	size_t first = encoder->block * BLOCK_SPANS;

	encoder->bases =
		(struct bases){ { NONE, NONE }, view->window.start_ns, view->window.start_ns };
	for (size_t phase = 0; phase < PHASE_COUNT; phase++)
		encoder->bases.peers[phase] =
			(struct peer){ view->window.start_ns, view->window.start_ns,
				       view->window.start_ns };
	for (size_t i = first; i < min_size(first + BLOCK_SPANS, view->spans.count); i++)
		put_span(encoder, i);
	for (struct sink *column = encoder->columns; column < encoder->columns + BLOCK_COLUMNS;
	     column++) {
		sink_text(out, sink_contents(column));
		sink_char(out, '\n');
		column->bytes.count = 0;
	}
}

void html_put_spans(struct sink *out, struct page *page)
{
	const struct view *view = page->view;
	struct encoder encoder = {
		.page = page,
		.last_ids = xcalloc(view->store->tracks.count, sizeof(*encoder.last_ids)),
		.waiters = xcalloc(view->store->works.count, sizeof(*encoder.waiters)),
	};

	vec_for_each(edge, &view->store->edges)
		if (edge->kind == EDGE_WAIT)
			encoder.waiters[edge->from] = edge->to + 1;
	for (size_t i = view->spans.count; i; i--)
		page->first_spans[view->spans.at[i - 1].work] = i;
	for (size_t i = 0; i < BLOCK_COLUMNS; i++)
		encoder.columns[i] = sink_to(SINK_MEMORY);
	for (; encoder.block * BLOCK_SPANS < view->spans.count; encoder.block++)
		put_block(out, &encoder);
	for (size_t i = 0; i < BLOCK_COLUMNS; i++)
		sink_free(&encoder.columns[i]);
	map_free(&encoder.style_numbers);
	map_free(&encoder.place_numbers);
	free(encoder.last_ids);
	free(encoder.waiters);
}
