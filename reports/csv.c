/* One row per span. */
#include "reports/quoted.h"
#include "reports/writer.h"

/* Whether a line that began with @text could be a command to a CI runner, which skips blanks. */
static bool starts_like_command(const char *text)
{
	while (*text == ' ' || (unsigned char)*text >= 0x80)
		text++;
	return (*text == ':' || *text == '#') && text[1] == *text;
}

/* A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe stops it. */
static void quote_field(struct sink *out, struct text text)
{
	bool is_formula = strspn(text.at + strspn(text.at, " "), "=+-@");
	bool needs_quotes = strpbrk(text.at, ",\";") || starts_like_command(text.at);

	sink_string(out, needs_quotes ? "\"" : "");
	sink_string(out, is_formula ? "'" : "");
	for (const char *quote; (quote = memchr(text.at, '"', text.length));) {
		sink_text(out, text_between(text.at, quote + 1));
		sink_char(out, '"');
		text = text_between(quote + 1, text_end(text));
	}
	sink_text(out, text);
	sink_string(out, needs_quotes ? "\"" : "");
}

static void put_name(struct sink *out, struct quoted_names *quoted, name_t name)
{
	sink_quoted(out, quoted, name);
	sink_char(out, ',');
}

static void put_number(struct sink *out, int64_t value, bool is_unsigned)
{
	if (is_unsigned)
		sink_unsigned(out, (uint64_t)value);
	else
		sink_signed(out, value);
	sink_char(out, ',');
}

/* The columns from `source` to `name`, which the spans of one work mostly share. */
static void put_identity(struct sink *out, const struct store *store, struct quoted_names *quoted,
			 const struct span *span)
{
	const struct work *work = &store->works.at[span_subject(store, span)];
	const struct track *context = &store->tracks.at[work->track];
	bool has_engine = span->engine != NONE;

	put_name(out, quoted, span_source(store, span)->path);
	put_name(out, quoted, has_engine ? store->tracks.at[span->engine].device : 0);
	put_name(out, quoted, has_engine ? store->tracks.at[span->engine].name : 0);
	put_name(out, quoted, context->name);
	put_name(out, quoted, track_process_name(store, context));
	if (work->id_kind == ID_NUMBER)
		put_number(out, (int64_t)work->id, true);
	else
		put_name(out, quoted, work->id_kind == ID_NAME ? (name_t)work->id : 0);
	put_name(out, quoted, work->name);
}

/* The columns from `detail` on, which are the work's too. */
static void put_ending(struct sink *out, const struct store *store, struct quoted_names *quoted,
		       uint32_t work, int64_t shift_ns)
{
	struct extent end = store_end_of_request(store, work);

	put_name(out, quoted, store->works.at[work].detail);
	if (!extent_is_empty(end))
		sink_signed(out, sub_saturating(end.start_ns, shift_ns));
	sink_char(out, ',');
	if (!extent_is_empty(end) && end.end_ns != INT64_MAX)
		sink_signed(out, sub_saturating(end.end_ns, shift_ns));
	sink_char(out, '\n');
}

void write_csv(struct sink *out, const struct view *view, const struct report_options *options)
{
	const struct store *store = view->store;
	struct quoted_names quoted = quoted_names_new(view->names, quote_field);
	struct sink identity = sink_to(SINK_MEMORY), ending = sink_to(SINK_MEMORY);

	(void)options;
	sink_string(out,
		    "source,device,engine,context,process,id,name,phase,start_ns,end_ns,quality,"
		    "raw_start_ns,raw_duration_ns,reason,detail,earliest_end_ns,latest_end_ns\n");
	vec_for_each(span, &view->spans) {
		const struct source *source = span_source(store, span);
		int64_t shift_ns = sub_saturating(source->shift_ns, source->offset_ns);
		bool start_unsigned = span->flags & SPAN_RAW_START_UNSIGNED;

		if (span == view->spans.at || span->work != span[-1].work ||
		    span->engine != span[-1].engine) {
			identity.bytes.count = ending.bytes.count = 0;
			put_identity(&identity, store, &quoted, span);
			put_ending(&ending, store, &quoted, span_subject(store, span), shift_ns);
		}
		sink_text(out, sink_contents(&identity));
		sink_string(out, phase_names[span->phase]);
		sink_char(out, ',');
		put_number(out, sub_saturating(span->start_ns, shift_ns), false);
		put_number(out, sub_saturating(span->end_ns, shift_ns), false);
		sink_string(out, quality_names[span->quality]);
		sink_char(out, ',');
		put_number(out, sub_saturating(span->raw_start_ns, start_unsigned ? 0 : shift_ns),
			   start_unsigned);
		put_number(out, span->raw_duration_ns, span->flags & SPAN_RAW_DURATION_UNSIGNED);
		put_name(out, &quoted, span->reason);
		sink_text(out, sink_contents(&ending));
	}
	sink_free(&identity);
	sink_free(&ending);
	quoted_names_free(&quoted);
}
