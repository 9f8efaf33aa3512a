/* The verdict in words, as the summary and the page both give it. */
#pragma once

#include "store/view.h"

struct answer_cost {
	int64_t ns; /* a step's, unless the text says otherwise */
	char *text;
};

struct answer {
	char *headline; /* the pace or else the length, and how many things would make it faster */
	bool has_pace;
	size_t failures;	       /* the rows of `verdict` that come before the costs */
	VEC(struct answer_cost) costs; /* its next rows, with C++ names shortened */
	char *caveat;		       /* if much of the time is unexplained; else NULL */
};

struct answer answer_of(const struct view *view, size_t most_costs);
void answer_free(struct answer *answer);
