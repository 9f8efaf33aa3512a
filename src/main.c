/* Picks the subcommand and runs it. */
#include <jansson.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "src/commands.h"
#include "src/help.h"
#include "src/terminal.h"

static const struct subcommand {
	const char *name;
	enum command command;
	command_fn *run;
} subcommands[] = {
	{ "report", COMMAND_REPORT, cmd_report },
	{ "batch", COMMAND_BATCH, cmd_batch },
	{ "index", COMMAND_INDEX, cmd_index },
	{ "diff", COMMAND_DIFF, cmd_diff },
	{ "record", COMMAND_RECORD, cmd_record },
	{ "--trace", COMMAND_RECORD, cmd_record }, /* as trace.pl spelled it */
};

static void out_of_memory(void)
{
	fputs("gtline: out of memory\n", stderr);
	_exit(EXIT_FAILED);
}

static int finish_printing(void)
{
	if (!fflush(stdout))
		return EXIT_DONE;
	terminal_say("cannot write standard output");
	return EXIT_FAILED;
}

static int run(const struct subcommand *subcommand, int argc, char **argv, struct options *options)
{
	struct error error;

	if (options_parse(options, subcommand->command, argc, argv, &error))
		return terminal_usage_error("%s", error.message);
	if (options->help)
		help_full(stdout);
	else if (options->version)
		puts("gtline " PACKAGE_VERSION);
	else
		return subcommand->run(options);
	return finish_printing();
}

int main(int argc, char **argv)
{
	const struct subcommand *subcommand = &subcommands[0];
	struct options options;
	int status;

	/* libarchive converts the names of members to this. Nothing else looks at the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	alloc_init(out_of_memory);
	json_set_alloc_funcs(xmalloc, free);
	/* Past a file size limit, let the write fail like any other. */
	signal(SIGXFSZ, SIG_IGN);

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(argv[1], subcommands[i].name)) {
			subcommand = &subcommands[i];
			argc--;
			argv++;
			break;
		}
	}
	status = run(subcommand, argc, argv, &options);
	options_free(&options);
	return status;
}
