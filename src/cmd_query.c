/* gtline query SQL [FILE...]: the answer to a question about all the inputs. */
#include <unistd.h>

#include "analysis/query/query.h"
#include "analysis/summary.h"
#include "reports/rows.h"
#include "src/analyse.h"
#include "src/commands.h"
#include "src/invocation.h"
#include "src/output.h"
#include "src/terminal.h"

static int check_format(const struct target *target, const struct options *options)
{
	if (target->writer && rows_writer_by_name(target->writer->name))
		return EXIT_DONE;
	if (options->format)
		return terminal_usage_error(
			"a query has no format \"%s\"; choose text, csv, json or markdown",
			options->format);
	return terminal_usage_error(
		"cannot write a query's answer to %s; end the name in .txt, .csv, .json or .md, "
		"or give --format",
		target->path);
}

static int refuse_query(const struct error *error)
{
	terminal_say("%s", error->message);
	return EXIT_USAGE;
}

static int answer(struct invocation *invocation, struct query *query, const struct target *target)
{
	struct output output;

	if (output_open(&output, target->path, &invocation->error))
		return terminal_fail(&invocation->error);
	output_expect(&output, target->writer->content);
	rows_writer_by_name(target->writer->name)(&output.sink,
						  query_start(query, &invocation->view));
	if (query_finish(query, &invocation->error)) {
		output_abandon(&output);
		return refuse_query(&invocation->error);
	}
	return output_commit(&output, &invocation->error) ? terminal_fail(&invocation->error)
							  : EXIT_DONE;
}

static int load_view(struct invocation *invocation, struct query *query)
{
	const struct options *options = invocation->options;
	int status = invocation_load(invocation, check_format);

	if (status)
		return status;
	if (analyse_select(&invocation->view, &invocation->store, options, &invocation->error))
		return terminal_fail(&invocation->error);
	/* The analyses have findings of their own, which a gate must see. */
	if (query_reads_summary(query) || !gate_is_empty(&options->gate))
		summarise(&invocation->view, options->read.threads);
	else
		findings_sort(&invocation->view.findings);
	terminal_clear_progress();
	return EXIT_DONE;
}

static int run(struct invocation *invocation, struct query *query)
{
	const struct options *options = invocation->options;
	bool needs_input = options->operand_count > 1 || query_reads_view(query) ||
			   !gate_is_empty(&options->gate);
	int status = needs_input ? load_view(invocation, query)
				 : invocation_check_targets(invocation, check_format);

	vec_for_each(target, &invocation->targets)
		status = status ? status : answer(invocation, query, target);
	return status ? status : invocation_conclude(invocation, false);
}

int cmd_query(const struct options *options)
{
	struct invocation invocation;
	struct query *query;
	struct error error;
	int status;

	if (!options->operand_count)
		return terminal_usage_error("query takes a statement of SQL, and then the files");
	query = query_new(options->operands[0], &error);
	if (!query && !access(options->operands[0], F_OK))
		return terminal_usage_error("query takes a statement of SQL before the file %s",
					    options->operands[0]);
	if (!query)
		return refuse_query(&error);
	invocation_init(&invocation, options, 1);
	status = run(&invocation, query);
	query_free(query);
	invocation_free(&invocation);
	return status;
}
