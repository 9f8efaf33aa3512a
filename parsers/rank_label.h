/* The rank that a launcher puts before each line of a parallel job's output. */
#pragma once

#include "parsers/fields.h"

enum label_form {
	LABEL_NONE,
	LABEL_BRACKETS, /* `[3] ` from mpirun -l. A logger may write a thread or a pid so */
	LABEL_COLON,	/* `3: ` from srun -l. FileCheck and grep number lines so */
	LABEL_TAG,	/* `[1,3]<stderr>:` from Open MPI's --tag-output; `[rank3]:` from PyTorch */
};

struct rank_label {
	enum label_form form;
	int64_t rank;
	struct text rest; /* of the line, trimmed */
};

static inline struct rank_label rank_label_of(struct text line)
{
	struct rank_label label = { .rest = text_trim(line) };
	struct text rest = label.rest;
	uint64_t job;

	if (*rest.at != '[' && !is_digit(*rest.at))
		return label;
	if (take_tag(&rest, TEXT("["), TEXT("] "), &label.rank))
		label.form = LABEL_BRACKETS;
	else if (take_tag(&rest, TEXT(""), TEXT(": "), &label.rank))
		label.form = LABEL_COLON;
	else if (take_tag(&rest, TEXT("[rank"), TEXT("]:"), &label.rank) ||
		 (take_field(&rest, TEXT("["), &job) &&
		  (take_tag(&rest, TEXT(","), TEXT("]<stderr>:"), &label.rank) ||
		   take_tag(&rest, TEXT(","), TEXT("]<stdout>:"), &label.rank))))
		label.form = LABEL_TAG;
	if (label.form)
		label.rest = text_trim(rest);
	return label;
}
