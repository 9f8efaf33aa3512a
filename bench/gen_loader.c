/* Writes a modelled loader log to standard output, and what really happened to a file. */
#include <stdio.h>
#include <unistd.h>

#include "bench/ze_program.h"

static const char usage[] = "Usage: gen_loader [OPTION...] entries|errors|results|micros|arrows\n"
			    "  -m MEGABYTES  -t THREADS  -s SEED  -T TRUTH.json\n"
			    "  -f FAILURES  -l LEAKS   (shares, such as 0.01)\n";

static const char *const layout_names[ZE_LAYOUT_COUNT] = { "entries", "errors", "results", "micros",
							   "arrows" };

static bool parse(struct ze_config *config, const char **truth_path, int argc, char **argv)
{
	for (int letter; (letter = getopt(argc, argv, "m:t:s:f:l:T:")) != -1;) {
		if (letter == 'm')
			config->bytes = (size_t)(strtod(optarg, NULL) * 1e6);
		else if (letter == 't')
			config->threads = strtoul(optarg, NULL, 10);
		else if (letter == 's')
			config->seed = strtoul(optarg, NULL, 10);
		else if (letter == 'f')
			config->failures = strtod(optarg, NULL);
		else if (letter == 'l')
			config->leaks = strtod(optarg, NULL);
		else if (letter == 'T')
			*truth_path = optarg;
		else
			return false;
	}
	while (config->layout < ZE_LAYOUT_COUNT &&
	       strcmp(layout_names[config->layout], argv[argc - 1]) != 0)
		config->layout++;
	return config->layout < ZE_LAYOUT_COUNT && config->failures < 1;
}

int main(int argc, char **argv)
{
	struct ze_config config = {
		.seed = 1, .threads = 4, .bytes = 100000, .failures = 0.002, .leaks = 0.01
	};
	struct sink out = sink_to(STDOUT_FILENO);
	const char *truth_path = NULL;
	json_t *truth;
	bool failed;

	if (!parse(&config, &truth_path, argc, argv)) {
		fputs(usage, stderr);
		return 2;
	}
	truth = ze_program_run(&config, &out);
	failed = sink_flush(&out) ||
		 (truth_path && json_dump_file(truth, truth_path, JSON_INDENT(1)));
	json_decref(truth);
	sink_free(&out);
	return failed;
}
