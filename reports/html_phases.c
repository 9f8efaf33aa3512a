/* How the page draws and explains each phase. One with no row is drawn like `execute`. */
#include "reports/html_data.h"

const struct phase_look phase_looks[PHASE_COUNT] = {
	[PHASE_EXECUTE] = { "On the engine" },
	[PHASE_CALL] = { "A call or a marked range on the host", .has_instants = true },
	[PHASE_APPEND] = { "A host call that added work to this object", .has_instants = true },
	[PHASE_RANGE] = { "A labelled stretch of time", .has_instants = true },
	[PHASE_PENDING] = { "Outstanding, with no evidence of when it ran", .depth = 1 },
	[PHASE_READY] = { "Runnable, waiting for the engine", .depth = 2 },
	[PHASE_QUEUED] = { "Added, waiting for its dependencies", .depth = 3 },
	[PHASE_WAIT] = { "A thread was blocked on it", .depth = 4 },
	[PHASE_CTXSAVE] = { "From completion until the context left the engine", .depth = 5 },
	[PHASE_RUNNING] = { "The thread was on a CPU" },
	[PHASE_RUNNABLE] = { "The thread was waiting for a CPU", .depth = 2 },
	[PHASE_BLOCKED] = { "The thread was asleep", .depth = 5 },
	[PHASE_FRAME] = { "From when the frame before was shown until this one was" },
	[PHASE_VBLANK] = { "The display began to blank", .depth = 1 },
	[PHASE_LIFETIME] = { "The object existed", .depth = 6, .has_instants = true },
};
