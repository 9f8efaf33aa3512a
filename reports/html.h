/* The HTML report: the store as compact text, inside a page with the viewer that draws it. */
#pragma once

#include "base/sink.h"

/* Writes the script that report_options.viewer_url names: all of the viewer's code and styles. */
void write_viewer_script(struct sink *out);
