/* Reads the binary captures of perf and trace-cmd, by having those tools print them. */
#pragma once

#include "src/input.h"

struct capture_tool;

/* The tool that the file @fd needs, or NULL if it is no capture or cannot be sought in. */
const struct capture_tool *capture_tool_for(int fd);

/* Visits what @tool prints for @path, as input_walk() does. Fails if the tool does. */
int capture_walk(const struct capture_tool *tool, const char *path, input_visit_fn *visit,
		 void *data, struct error *error);
