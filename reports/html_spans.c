/*
 * Spans as columns, in blocks that can be decoded alone. Every span has a style, which says what
 * other columns have a number for it. reports/viewer/blocks.js is the reader.
 */
#include "reports/html_links.h"
#include "store/recorded.h"

#define BLOCK_SPANS 16384

enum block_column {
	STYLES,
	PLACES,
	IDS,
	ARGUMENTS,
	EDGES,
	ORIGINS,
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
	/* These two are for STARTS. The other columns of times have the pairs of bits above. */
	HAS_STEP = 1 << 7,
	FROM_PEER = 1 << 8,
};

/* From here up there is a bit for each kind of edge that leads to the work. */
#define EDGE_KINDS_SHIFT 15
_Static_assert(EDGE_KINDS_SHIFT + EDGE_KIND_COUNT <= 32, "a style has no bit for some edges");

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
	struct last_id *last_ids; /* by track, since ids count up on each */
	struct argument_coder arguments;
	struct edge_coder edges;
	size_t block;
	struct bases bases;
};

/*
 * The place of @item in an array of @count, which @numbers indexes by @hash. It is @count if the
 * item is new, and the caller must then append it. Items whose hashes collide take the next free
 * key.
 */
static inline uint32_t look_up(struct map *numbers, uint64_t hash, const void *item, size_t size,
			       const void *items, size_t count)
{
	for (;; hash++) {
		uint32_t *number = map_put(numbers, hash);

		if (*number == NONE)
			return *number = count;
		if (!memcmp((const char *)items + *number * size, item, size))
			return *number;
	}
}

static void put_style(struct encoder *encoder, struct style style)
{
	struct page *page = encoder->page;
	uint64_t hash = map_key(style.name, style.detail) * 0xbf58476d1ce4e5b9 +
			map_key(style.reason, style.arguments) * 0x94d049bb133111eb +
			map_key(style.fields,
				(uint32_t)style.finding << 16 | style.phase << 8 | style.quality);
	uint32_t *first = &page->arguments.at[style.arguments].first_style, number;

	if (!*first)
		number = (*first = page->styles.count + 1) - 1;
	else if (!memcmp(&page->styles.at[*first - 1], &style, sizeof(style)))
		number = *first - 1;
	else
		number = look_up(&encoder->style_numbers, hash, &style, sizeof(style),
				 page->styles.at, page->styles.count);
	if (number == page->styles.count)
		*vec_push(&page->styles) = style;
	column_put(&encoder->columns[STYLES], number);
}

static uint32_t put_place(struct encoder *encoder, struct place place)
{
	struct page *page = encoder->page;
	uint64_t hash = map_key(place.track, place.engine) * 0xbf58476d1ce4e5b9 +
			map_key(place.thread, place.source) * 0x94d049bb133111eb;
	uint32_t number;

	if (!memcmp(&place, &encoder->bases.place, sizeof(place)))
		return 0;
	number = look_up(&encoder->place_numbers, hash, &place, sizeof(place), page->places.at,
			 page->places.count);
	if (number == page->places.count)
		*vec_push(&page->places) = place;
	column_put(&encoder->columns[PLACES], number);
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
	struct recorded recorded = span_recorded(encoder->page->view->store, span);
	int64_t raw_end_ns = (int64_t)((uint64_t)recorded.start_ns + recorded.duration_ns);
	uint32_t fields = put_time(encoder, STARTS, span->start_ns,
				   is_first ? bases->work_start_ns : bases->end_ns, peer->end_ns) |
			  put_time(encoder, ENDS, span->end_ns, span->start_ns, peer->end_ns) |
			  put_time(encoder, RAW_STARTS, recorded.start_ns, span->start_ns,
				   peer->raw_start_ns) |
			  put_time(encoder, RAW_ENDS, raw_end_ns, span->end_ns, peer->raw_end_ns);

	if (is_first)
		bases->work_start_ns = span->start_ns;
	bases->end_ns = span->end_ns;
	*peer = (struct peer){ span->end_ns, recorded.start_ns, raw_end_ns };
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

static void put_span(struct encoder *encoder, size_t index)
{
	const struct view *view = encoder->page->view;
	const struct span *span = &view->spans.at[index];
	const struct work *work = &view->store->works.at[span->work];
	bool is_first = !index || span[-1].work != span->work;
	struct style style = { work->name,
			       work->detail,
			       span_reason(encoder->page->view->store, span),
			       0,
			       span->flags & SPAN_FLAGS,
			       span->finding,
			       span->phase,
			       span->quality };

	style.fields |= put_place(
		encoder, (struct place){ work->track, span->engine, work->thread, work->source });
	style.fields |= put_times(encoder, span, is_first);
	if (is_first) {
		style.fields |= FIRST_OF_WORK | put_id(encoder, work);
		style.fields |= put_edges(&encoder->columns[EDGES], &encoder->edges, span->work)
				<< EDGE_KINDS_SHIFT;
		style.arguments =
			put_arguments(&encoder->columns[ARGUMENTS], &encoder->arguments, work);
	}
	put_style(encoder, style);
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
	argument_coder_start_block(&encoder->arguments);
	edge_coder_start_block(&encoder->edges);
	for (size_t i = first; i < min_size(first + BLOCK_SPANS, view->spans.count); i++)
		put_span(encoder, i);
	put_origins(&encoder->columns[ORIGINS], &encoder->edges);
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
		.edges.page = page,
	};

	argument_coder_init(&encoder.arguments, page);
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
	argument_coder_free(&encoder.arguments);
}
