/* One row per span. */
#include "reports/quoted.h"
#include "reports/writer.h"
#include "store/span_fields.h"

static char separator_after(enum span_field field)
{
	return field + 1 < CSV_FIELD_COUNT ? ',' : '\n';
}

/* Unrolled, so that each field comes down to its own few instructions. */
static ALWAYS_INLINE void put_fields(struct sink *out, const struct view *view,
				     struct quoted_names *quoted, const struct span *span,
				     enum span_field first, enum span_field end)
{
#pragma GCC unroll 8
	for (enum span_field field = first; field < end; field++) {
		struct value value = span_value(view, span, field);

		if (value.type == VALUE_INTEGER)
			sink_signed(out, value.integer);
		else if (value.type == VALUE_UNSIGNED)
			sink_unsigned(out, (uint64_t)value.integer);
		else if (value.name)
			sink_quoted(out, quoted, value.name);
		else if (value.type == VALUE_TEXT) /* a word of gtline's own */
			sink_text(out, value.text);
		sink_char(out, separator_after(field));
	}
}

void write_csv(struct sink *out, const struct view *view, const struct report_options *options)
{
	struct quoted_names quoted = quoted_names_new(view->names, quote_csv);
	struct sink identity = sink_to(SINK_MEMORY), ending = sink_to(SINK_MEMORY);

	(void)options;
	for (enum span_field field = 0; field < CSV_FIELD_COUNT; field++) {
		sink_string(out, span_fields[field].name);
		sink_char(out, separator_after(field));
	}
	vec_for_each(span, &view->spans) {
		if (!phase_is_of_work(span->phase))
			continue;
		if (span == view->spans.at || span->work != span[-1].work ||
		    span->engine != span[-1].engine) {
			identity.bytes.count = ending.bytes.count = 0;
			put_fields(&identity, view, &quoted, span, 0, FIELD_PHASE);
			put_fields(&ending, view, &quoted, span, FIELD_DETAIL, CSV_FIELD_COUNT);
		}
		sink_text(out, sink_contents(&identity));
		put_fields(out, view, &quoted, span, FIELD_PHASE, FIELD_DETAIL);
		sink_text(out, sink_contents(&ending));
	}
	sink_free(&identity);
	sink_free(&ending);
	quoted_names_free(&quoted);
}
