#include "reports/quoted.h"

struct quoted_names quoted_names_new(const struct names *names, quote_fn *quote)
{
	struct quoted_names quoted = { names, quote, sink_to(SINK_MEMORY),
				       xcalloc(names->texts.count, sizeof(*quoted.places)) };

	/* So that no name ends at 0. */
	sink_char(&quoted.pool, ' ');
	return quoted;
}

void quoted_names_free(struct quoted_names *quoted)
{
	sink_free(&quoted->pool);
	free(quoted->places);
}

void quoted_names_add(struct quoted_names *quoted, name_t name)
{
	quoted->places[name].start = quoted->pool.bytes.count;
	quoted->quote(&quoted->pool, names_text(quoted->names, name));
	quoted->places[name].end = quoted->pool.bytes.count;
}
