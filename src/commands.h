/* The subcommands, one file each. They return an enum exit_status. */
#pragma once

#include "src/options.h"

typedef int command_fn(const struct options *options);

command_fn cmd_report, cmd_batch, cmd_index, cmd_diff, cmd_trend, cmd_query, cmd_record;

/* Refuses the outputs that cmd_report() would refuse, without reading any input. */
command_fn cmd_report_check;
