#include "src/help.h"

void help_usage(FILE *out)
{
	fputs("Usage: perf script | gtline [OPTION...]   a summary\n"
	      "       gtline [OPTION...] FILE...         one report from all the files\n"
	      "       gtline batch -o DIR PATH...        a report for each, and an index\n"
	      "       gtline index DIR                   the index of the summaries under DIR\n"
	      "       gtline diff BEFORE AFTER           what changed between two runs\n"
	      "       gtline trend RUN...                when it changed, over many runs\n"
	      "       gtline query SQL FILE...           ask about the spans or the summary\n"
	      "       gtline record -- COMMAND...        capture with perf, then report\n",
	      out);
}

void help_capturing(FILE *out)
{
	fputs("To capture a trace:\n"
	      "  kernel      sudo gtline record -- COMMAND\n"
	      "  unitrace    unitrace --chrome-kernel-logging COMMAND\n"
	      "  Level Zero  ZE_ENABLE_VALIDATION_LAYER=1 ZEL_ENABLE_LOADER_LOGGING=1 \\\n"
	      "              ZEL_LOADER_LOGGING_LEVEL=trace ZEL_LOADER_LOG_CONSOLE=1 COMMAND\n",
	      out);
}

void help_full(FILE *out)
{
	help_usage(out);
	fputs("\n"
	      "Turns Intel GPU traces into timelines, and says what it had to infer. Reads i915\n"
	      "and xe tracepoints (as text, perf.data or trace.dat), unitrace output, PyTorch\n"
	      "profiles, Level Zero loader logs, OA recordings and INTEL_MEASURE: plain,\n"
	      "compressed, in archives or folders, or inside CI logs.\n"
	      "\n"
	      "Output:\n"
	      "  -o, --output FILE        write FILE, in its extension's format; repeatable\n"
	      "  -f, --format FORMAT      text, markdown, json, csv, html, chrome, sqlite or\n"
	      "                           classic\n"
	      "      --all                every table of the summary, and all advice\n"
	      "      --table KEY          one table whole, as text, markdown, csv or json\n"
	      "  -q, --quiet              no findings or progress on standard error\n"
	      "\n"
	      "Selection:\n"
	      "      --raw                times as recorded, with nothing split or repaired\n"
	      "      --from TIME          start this long into the trace, such as 40ms\n"
	      "      --to TIME            stop this long into the trace\n"
	      "      --match REGEX        only commands, calls or requests with such a name\n"
	      "      --process NAME|PID   only this process; repeatable\n"
	      "      --rank N             only this rank; repeatable\n"
	      "  -i, --ignore-ring ID     leave out an engine: vcs0, 2:0 or 2; repeatable\n"
	      "\n"
	      "Input:\n"
	      "      --offset FILE=TIME   shift FILE onto the clock of the other inputs\n"
	      "      --log-pattern TEXT   the ZEL_LOADER_LOG_PATTERN of a loader log\n"
	      "      --tick-hz HZ         the frequency of the GPU's timer, if it is not found\n"
	      "      --tick-bits BITS     the width of that timer\n"
	      "\n"
	      "Drawing:\n"
	      "  -x, --skip-box PHASE     hide a phase, such as queued or wait; repeatable\n"
	      "  -z, --zoom-width-ms MS   the width of the page's first view\n"
	      "  -m, --max-requests N     draw only the first N requests\n"
	      "\n"
	      "Gates:\n"
	      "      --fail-on LIST       exit 3 on these finding codes, or this severity\n"
	      "      --threshold PERCENT  diff, trend: exit 3 if this much slower\n"
	      "\n"
	      "Other:\n"
	      "  -j, --jobs N             threads to use; the result is the same for any N\n"
	      "      --shard I/N          batch: convert only share I of N\n"
	      "      --passive            record: add no probe to i915, and do not poll it\n"
	      "      --avg-delay-stats    add the mean delays to the classic format\n"
	      "  -h, --help               this text\n"
	      "  -V, --version            the version\n"
	      "trace.pl's --html, --trace, -s, -c and --gpu-timeline are accepted too.\n"
	      "\n"
	      "Examples:\n"
	      "  perf script --ns | gtline -o report.html\n"
	      "  gtline -f csv --from 1s --to 2s trace.txt.zst\n"
	      "  gtline --table commands -o commands.csv profiles/\n"
	      "  gtline batch -o reports logs.zip\n"
	      "  gtline diff --threshold 10 before.json after.json\n"
	      "  gtline trend -o trend.html nightly/*.json\n"
	      "  gtline query 'select name, p99_ns from commands limit 5' run/\n"
	      "\n"
	      "Exit status: 0 done, 1 input or output failed, 2 wrong usage, 3 a gate held.\n"
	      "The manual, gtline(1), has the rest.\n",
	      out);
}
