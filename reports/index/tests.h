/* The index's table of tests: how often each failed, and whether it is a flake or broken. */
#pragma once

#include "reports/index/results.h"

/* "tests" in index.json, those that failed most first. @failures is that file's list. */
json_t *tests_to_json(const struct results *results, const struct order *order,
		      const json_t *failures);
