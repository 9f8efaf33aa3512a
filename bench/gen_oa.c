/* Writes a modelled OA recording to standard output, and its right answers to standard error. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/units.h"
#include "bench/oa_model.h"

static int usage(void)
{
	fputs("Usage: gen_oa [-x] [-r] [-w] [-t] [-l CHANCE] [-n REPORTS] [-p US] [-s SEED] "
	      "GPU MB\n"
	      "  -x  as xe-perf-recorder writes it    -l  the chance of losses after a span\n"
	      "  -r  a ring dump                      -n  the mean reports in a span\n"
	      "  -w  timestamps wrap after 100 ms     -t  right answers to standard error\n"
	      "  -p  microseconds between reports\n"
	      "GPUs:",
	      stderr);
	for (const struct oa_model_gpu *gpu = oa_model_gpus; gpu->name; gpu++)
		fprintf(stderr, " %s", gpu->name);
	fputc('\n', stderr);
	return 2;
}

static void print_truth(const struct oa_model *model)
{
	for (size_t i = 0; i < model->counter_count; i++)
		fprintf(stderr, "counter,%s,%" PRIu64 "\n", model->counters[i].name,
			model->counters[i].total);
	vec_for_each(span, &model->spans)
		if (span->context != MODEL_IDLE)
			fprintf(stderr, "span,%" PRIu32 ",%" PRId64 ",%" PRId64 "\n", span->context,
				span->start_ns, span->end_ns);
}

int main(int argc, char **argv)
{
	struct oa_model_options options = { .seed = 1 };
	struct oa_model model;
	bool truth = false;
	int failure;

	for (int letter; (letter = getopt(argc, argv, "xrwtl:n:p:s:")) != -1;) {
		options.xe |= letter == 'x';
		options.ring_dump |= letter == 'r';
		truth |= letter == 't';
		if (letter == 'w')
			options.wrap_after_ns = 100 * NS_PER_MS;
		else if (letter == 'l')
			options.loss_chance = strtod(optarg, NULL);
		else if (letter == 'n')
			options.mean_span_reports = strtoul(optarg, NULL, 10);
		else if (letter == 'p')
			options.period_ns = strtol(optarg, NULL, 10) * NS_PER_US;
		else if (letter == 's')
			options.seed = strtoull(optarg, NULL, 10);
		else if (letter == '?')
			return usage();
	}
	if (argc != optind + 2)
		return usage();
	options.gpu = oa_model_gpu(argv[optind]);
	if (!options.gpu)
		return usage();
	options.xe = options.gpu->numbers[options.xe] ? options.xe : !options.xe;
	oa_model_begin(&model, options, STDOUT_FILENO);
	oa_model_run_randomly(&model, (size_t)(strtod(argv[optind + 1], NULL) * 1e6) /
					      oa_model_record_bytes(options.gpu));
	oa_model_end(&model);
	failure = sink_flush(&model.out);
	if (truth)
		print_truth(&model);
	oa_model_free(&model);
	return failure != 0;
}
