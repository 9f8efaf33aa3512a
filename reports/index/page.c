#include "reports/index/page.h"

#include "reports/embed.h"
#include "reports/json.h"
#include "reports/page_template.h"

EMBED(index_script, "reports/index/index.bundle");

void page_write_index(struct sink *out, const char *headline, const json_t *index,
		      json_t *job_tables)
{
	json_t *data = json_pack("{ss ss sO so}", "title", "gtline batch", "headline", headline,
				 "index", index, "jobTables", job_tables);
	struct sink json = sink_to(SINK_MEMORY);

	sink_json(&json, data, JSON_COMPACT);
	page_fill(out, index_script, sink_contents(&json));
	sink_free(&json);
	json_decref(data);
}
