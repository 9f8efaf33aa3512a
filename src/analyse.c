#include "src/analyse.h"

#include "src/output.h"
#include "src/terminal.h"
#include "timelines/summary.h"

int analyse(struct model *model, const struct options *options, struct error *error)
{
	if (select_spans(model, &options->selection, error))
		return -1;
	summarise(model, options->read.threads);
	return 0;
}

int analyse_write(struct model *model, const struct writer *writer, const char *path,
		  const struct options *options, struct error *error)
{
	struct report_options report = options->report;
	struct output output;

	if (output_open(&output, path, error))
		return -1;
	if (writer->draws_spans)
		select_drawn(model, options->hidden_phases, options->max_works);
	report.width = terminal_width(output.sink.fd);
	writer->write(&output.sink, model, &report);
	return output_commit(&output, error);
}
