#include "src/help.h"

void help_usage(FILE *out)
{
	fputs("Usage: perf script | gtline [OPTION...]\n"
	      "       gtline [OPTION...] FILE...\n",
	      out);
}

void help_capturing(FILE *out)
{
	fputs("To capture a trace:\n"
	      "  perf record -a -e 'i915:i915_request_*,dma_fence:*' -- COMMAND\n"
	      "  perf script --ns --show-lost-events | gtline\n",
	      out);
}

void help_full(FILE *out)
{
	help_usage(out);
	fputs("\n"
	      "Turns Intel GPU traces into timelines, and says what it had to infer.\n"
	      "Formats are recognised by content; files may be compressed.\n"
	      "\n"
	      "Output:\n"
	      "  -o, --output FILE        write FILE, in the format of its extension; repeatable\n"
	      "  -f, --format FORMAT      text (the default), markdown, json, csv, html,\n"
	      "                           chrome or classic\n"
	      "  -q, --quiet              no findings or progress on standard error\n"
	      "\n"
	      "Selection:\n"
	      "      --raw                times as recorded, with nothing split or repaired\n"
	      "      --from TIME          leave out what ends before TIME, such as 40ms\n"
	      "      --to TIME            leave out what starts after TIME\n"
	      "  -i, --ignore-ring ID     leave out an engine: vcs0, 2:0 or 2; repeatable\n"
	      "\n"
	      "Drawing:\n"
	      "  -x, --skip-box PHASE     hide queue, ready, execute or ctxsave; repeatable\n"
	      "  -z, --zoom-width-ms MS   the width of the page's first view\n"
	      "  -m, --max-requests N     draw only the first N requests\n"
	      "\n"
	      "Other:\n"
	      "  -j, --jobs N             threads to use; the result is the same for any N\n"
	      "      --avg-delay-stats    add the mean delays to the classic format\n"
	      "  -h, --help               this text\n"
	      "  -V, --version            the version\n"
	      "\n"
	      "Examples:\n"
	      "  perf script | gtline                     a summary\n"
	      "  gtline -o report.html trace.txt.zst      a report to open or send\n"
	      "  gtline -f csv --from 1s --to 2s t.txt    the spans of one second\n"
	      "\n"
	      "Exit status: 0 done, 1 input or output failed, 2 wrong usage.\n"
	      "The manual, gtline(1), has the rest.\n",
	      out);
}
