/* Picks the subcommand and runs it. */
#include <jansson.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "src/commands.h"
#include "src/help.h"
#include "src/out_of_memory.h"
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
	{ "trend", COMMAND_TREND, cmd_trend },
	{ "query", COMMAND_QUERY, cmd_query },
	{ "record", COMMAND_RECORD, cmd_record },
	{ "--trace", COMMAND_RECORD, cmd_record }, /* as trace.pl spelled it */
};

static int finish_printing(void)
{
	if (!fflush(stdout))
		return EXIT_DONE;
	terminal_say("cannot write standard output");
	return EXIT_FAILED;
}

/* Whether one slip makes @typed of @name: a letter added, lost or changed, or two swapped. */
static bool is_slip_for(const char *typed, const char *name)
{
	while (*typed && *typed == *name) {
		typed++;
		name++;
	}
	if (!*typed || !*name)
		return strlen(typed) + strlen(name) <= 1;
	return !strcmp(typed + 1, name) || !strcmp(typed, name + 1) ||
	       !strcmp(typed + 1, name + 1) ||
	       (typed[0] == name[1] && typed[1] == name[0] && !strcmp(typed + 2, name + 2));
}

/* A subcommand that is mistyped or out of place would pass for an input. */
static int check_first_operand(const char *operand)
{
	if (!operand || !access(operand, F_OK))
		return EXIT_DONE;
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		const char *name = subcommands[i].name;

		if (!strcmp(operand, name))
			return terminal_usage_error(
				"there is no file %s, and a subcommand goes before the options: "
				"did you mean \"gtline %s\"?",
				name, name);
		if (is_slip_for(operand, name))
			return terminal_usage_error(
				"there is no file or subcommand %s; did you mean \"gtline %s\"?",
				operand, name);
	}
	return EXIT_DONE;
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
	int status, given_argc = argc;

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
	if (argc == given_argc && check_first_operand(options_first_operand(argc, argv)))
		return EXIT_USAGE;
	/* These two have a thread for each file. */
	if (subcommand->command != COMMAND_BATCH && subcommand->command != COMMAND_INDEX)
		alloc_share_heap();
	status = run(subcommand, argc, argv, &options);
	options_free(&options);
	return status;
}
