/* --fail-on: the findings that make a run exit with status 3. */
#pragma once

#include "store/findings.h"

struct gate {
	bool kinds[FINDING_KIND_COUNT];
	bool severities[SEVERITY_COUNT];
};

/* Adds a comma-separated @list of finding codes and severities. A severity includes graver ones. */
bool gate_add(struct gate *gate, const char *list);

/* Whether a finding with this @code and @severity, as a summary spells them, fails the run. */
bool gate_holds(const struct gate *gate, const char *code, const char *severity);

bool gate_is_empty(const struct gate *gate);
