#include "src/analyse.h"

#include "analysis/summary.h"
#include "src/output.h"
#include "src/terminal.h"

int analyse(struct store *store, const struct options *options, struct error *error)
{
	if (select_spans(store, &options->selection, error))
		return -1;
	summarise(store, options->read.threads);
	return 0;
}

int analyse_write(struct store *store, const struct writer *writer, const char *path,
		  const struct options *options, struct error *error)
{
	struct report_options report = options->report;
	struct output output;

	if (output_open(&output, path, error))
		return -1;
	if (writer->draws_spans)
		select_drawn(store, options->hidden_phases, options->max_works);
	report.width = terminal_width(output.sink.fd);
	writer->write(&output.sink, store, &report);
	return output_commit(&output, error);
}
