#include "src/analyse.h"

#include "analysis/busy.h"
#include "analysis/summary.h"
#include "src/output.h"

int analyse_select(struct view *view, struct store *store, const struct options *options,
		   struct error *error)
{
	*view = (struct view){ 0 };
	if (store_seal(store, &options->seal, error))
		return -1;
	return select_view(view, store, &options->selection, error);
}

int analyse(struct view *view, struct store *store, const struct options *options,
	    struct error *error)
{
	if (analyse_select(view, store, options, error))
		return -1;
	summarise(view, options->read.threads);
	return 0;
}

int analyse_write(struct view *view, const struct writer *writer, const char *path,
		  const struct options *options, struct error *error)
{
	struct report_options report = options->report;
	struct output output;

	if (output_open(&output, path, error))
		return -1;
	output_expect(&output, writer->content);
	if (writer->draws_spans)
		select_drawn(view, options->hidden_phases, options->max_works);
	if (writer->write == write_html)
		busy_add_outlines(view);
	report.width = output_width(&output);
	writer->write(&output.sink, view, &report);
	return output_commit(&output, error);
}
