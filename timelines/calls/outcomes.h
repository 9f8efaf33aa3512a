/*
 * How the calls of one process ended: which failed, and where each thread was when the log stopped.
 * Every log of calls reports through this, so that they all give the same tables and findings.
 */
#pragma once

#include "store/store.h"

struct logged_call {
	name_t name;
	name_t result;	 /* its name; 0 if it is success, or is not in the log */
	name_t subject;	 /* what it acted on, such as a kernel; or 0 */
	name_t caller;	 /* the logged call that it was made in, or 0 */
	name_t thread;	 /* the id, or 0 */
	uint32_t work;	 /* or NONE */
	int64_t time_ns; /* on the clock of the newest source, for --from and --to; or 0 */
	/*
	 * Its place among the returns: a time or a line. A call returns before the call that it was
	 * made in, so the first failure to return is also the innermost.
	 */
	int64_t return_order;
	bool caller_succeeded; /* so it dealt with any failure of this call */
};

typedef VEC(struct logged_call) logged_call_vec;

enum call_ending {
	ENDING_RETURNED,
	ENDING_UNKNOWN, /* the log has no line for a call that succeeds */
	ENDING_NEVER_RETURNED,
};

/* Set the first members, and zero the rest. */
struct outcomes {
	struct store *store;
	uint32_t process;
	name_t test;	  /* that it ran in, or 0 */
	bool test_passed; /* so its failed calls were meant, or harmless */

	struct map always_fails; /* by result */
	struct map classes;	 /* by call and result, for the other results */
	logged_call_vec failures;
	logged_call_vec tolerated; /* failures after which all went well */
	int64_t not_ready;
	name_t hung_call; /* the last given that never returned */
};

/* Takes a call that returned, in any order. Returns the finding for its span, or FINDING_NONE. */
enum finding_kind outcomes_add(struct outcomes *outcomes, const struct logged_call *call);

/*
 * Takes the last call of a thread, in a log that stops before the program has finished. Of nested
 * calls that never returned, give the innermost. Returns the finding for its span.
 */
enum finding_kind outcomes_add_last(struct outcomes *outcomes, const struct logged_call *call,
				    enum call_ending ending);

/* Takes the @message with which the program ended itself, such as a failed assertion. */
void outcomes_add_abort(struct outcomes *outcomes, name_t message);

/* Reports the failures, and frees what @outcomes holds. */
void outcomes_finish(struct outcomes *outcomes);
