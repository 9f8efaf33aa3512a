/* One run can leave its commands and calls in both a JSON dump and a text report. */
#pragma once

#include "store/store.h"

#define FORMAT_UNITRACE_JSON "unitrace-json"
#define FORMAT_UNITRACE_TEXT "unitrace-text" /* and onetrace's */
#define FORMAT_ONETRACE_JSON "onetrace-json"
#define FORMAT_CLILOADER_JSON "cliloader-json"
#define FORMAT_CLILOADER_CALLS "cliloader-log"
#define FORMAT_CLILOADER_TIMELINE "cliloader-text"

/*
 * Has the sources compared once all have been read. Of two copies of a run's commands, or of its
 * calls, only the fuller is then counted. A tie goes to the JSON, which knows engines and links.
 */
void twins_request(struct store *store);
