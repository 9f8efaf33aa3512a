/* Writes a modelled kernel trace to standard output, or with --truth what really happened. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "bench/gpu.h"

static const char usage[] =
	"Usage: gen_kernel [OPTION...] 4.14|4.19|5.2|5.4|execlists|guc|stock|xe|lazy\n"
	"  -n REQUESTS  -c CONTEXTS  -s SEED  -t perf|trace-cmd|tracefs  -o OTHER_EVENTS_PER_LINE\n"
	"  -l LOAD  -d DEPENDENCIES  -w STALLS  -m MISSING_SIGNALS  -x LOST_LINES   (shares, such "
	"as 0.1)\n"
	"  -P preemption  -S timeslicing  -V virtual engines  -T the truth, as CSV\n"
	"lazy is a stock i915 that signals promptly only for a listener. With it:\n"
	"  -a LATE_LISTENERS  -U unseen dependencies  -K the submit probe  -R polling\n";

static const char *const kernel_names[GPU_KERNEL_COUNT + 1] = {
	"4.14", "4.19", "5.2", "5.4", "execlists", "guc", "stock", "xe"
};
static const char *const tool_names[GPU_TOOL_COUNT + 1] = { "perf", "trace-cmd", "tracefs" };

static int index_of(const char *const *names, const char *name)
{
	int index = 0;

	while (names[index] && strcmp(names[index], name) != 0)
		index++;
	return index;
}

static bool parse(struct gpu_config *config, bool *truth, int argc, char **argv)
{
	size_t seed = 1, other_events = 0;
	size_t *const counts[] = { &config->requests, &config->contexts, &seed, &other_events };
	double *const shares[] = { &config->load,	&config->dependencies,
				   &config->stalls,	&config->missing_signals,
				   &config->lost_lines, &config->late_listeners };
	bool *const flags[] = {
		&config->preemption,	      &config->timeslicing, &config->virtual_engines, truth,
		&config->unseen_dependencies, &config->probe,	    &config->polling
	};
	static const char count_letters[] = "ncso", share_letters[] = "ldwmxa",
			  flag_letters[] = "PSVTUKR";

	*config = !strcmp(argv[argc - 1], "lazy")
			  ? gpu_lazy_config()
			  : gpu_default_config(index_of(kernel_names, argv[argc - 1]));
	for (int letter; (letter = getopt(argc, argv, "n:c:s:o:l:d:w:m:x:a:t:PSVTUKR")) != -1;) {
		if (strchr(count_letters, letter))
			*counts[strchr(count_letters, letter) - count_letters] =
				strtoul(optarg, NULL, 10);
		else if (strchr(share_letters, letter))
			*shares[strchr(share_letters, letter) - share_letters] =
				strtod(optarg, NULL);
		else if (strchr(flag_letters, letter))
			*flags[strchr(flag_letters, letter) - flag_letters] = true;
		else if (letter == 't')
			config->tool = index_of(tool_names, optarg);
		else
			return false;
	}
	config->seed = seed;
	config->other_events = other_events;
	return config->kernel < GPU_KERNEL_COUNT && config->tool < GPU_TOOL_COUNT &&
	       config->contexts && config->load > 0;
}

static void print_truth(struct sink *out, const struct gpu_run *run)
{
	sink_string(out, "context,seqno,start_ns,end_ns,run_ns\n");
	vec_for_each(request, &run->requests)
		sink_printf(out, "%u,%u,%" PRId64 ",%" PRId64 ",%" PRId64 "\n",
			    gpu_fence_context(request->context), request->seqno, request->start_ns,
			    request->end_ns, request->run_ns);
}

int main(int argc, char **argv)
{
	struct sink out = sink_to(STDOUT_FILENO);
	struct gpu_config config;
	struct gpu_run run;
	bool truth = false;
	int failure;

	if (!parse(&config, &truth, argc, argv)) {
		fputs(usage, stderr);
		return 2;
	}
	run = gpu_simulate(&config);
	(truth ? print_truth : gpu_print)(&out, &run);
	failure = sink_flush(&out);
	sink_free(&out);
	gpu_run_free(&run);
	return failure != 0;
}
