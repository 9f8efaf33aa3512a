/* Writes a modelled unitrace dump of about a given size to standard output. */
#include <stdio.h>
#include <unistd.h>

#include "bench/unitrace.h"

static const struct {
	const char *name;
	double bytes_per_command;
} outputs[] = {
	[TOOL_KERNEL_LOGGING] = { "kernel-logging", 970 },
	[TOOL_DEVICE_LOGGING] = { "device-logging", 500 },
	[TOOL_DEVICE_TIMELINE] = { "device-timeline", 210 },
};

static int usage(void)
{
	fputs("usage: gen_unitrace kernel-logging|device-logging|device-timeline MEGABYTES "
	      "[FAULT [KERNEL-NAMES]]\nfaults:",
	      stderr);
	for (size_t fault = 0; fault < FAULT_COUNT; fault++)
		fprintf(stderr, " %s", tool_fault_names[fault]);
	fputc('\n', stderr);
	return 2;
}

int main(int argc, char **argv)
{
	struct tool_config config = tool_default_config();
	struct sink out = sink_to(STDOUT_FILENO);
	struct tool_run run;
	int status;

	if (argc < 3 || strtod(argv[2], NULL) <= 0)
		return usage();
	while (strcmp(argv[1], outputs[config.output].name) != 0)
		if (++config.output == ARRAY_SIZE(outputs))
			return usage();
	while (argc > 3 && strcmp(argv[3], tool_fault_names[config.fault]) != 0)
		if (++config.fault == FAULT_COUNT)
			return usage();
	if (argc > 4)
		config.kernel_names = max_size(strtoul(argv[4], NULL, 10), 1);
	config.fault_share = 0.02;
	config.commands = 1 + (size_t)(strtod(argv[2], NULL) * 1e6 /
				       outputs[config.output].bytes_per_command);
	run = tool_simulate(&config);
	tool_print(&out, &run);
	status = sink_flush(&out);
	sink_free(&out);
	vec_free(&run.commands);
	return status != 0;
}
