/* One run can leave its commands and calls in both a JSON dump and a text report. */
#pragma once

#include "timelines/unitrace/dump.h"

#define FORMAT_UNITRACE_JSON "unitrace-json"
#define FORMAT_UNITRACE_TEXT "unitrace-text"

/*
 * If the store has the other file of @dump's run, keeps only the fuller copy of the commands and
 * of the calls. A tie goes to the JSON, which knows engines and links.
 */
void twins_resolve(struct build *build, struct dump *dump);
