/* Has libtraceevent parse the fields in one of tracefs's format files, which may be damaged. */
#pragma once

#include <event-parse.h>

#include "base/text.h"

/* An event whose common_fields are all the well-formed fields in @description. */
struct tep_event *description_parse(struct text description);
void description_free(struct tep_event *event);
