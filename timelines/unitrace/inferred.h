/* What follows from the times of a dump's works, once they are in the store. */
#pragma once

#include "timelines/unitrace/dump.h"

/* Makes communication of the kernels that were launched inside a communication call. */
void infer_communication(struct store *store, const struct dump *dump);

/* Links each command on an in-order lane to the one before it. */
void infer_order(struct store *store, const struct dump *dump);

/* Links each waiting call that has no link yet to the last command that ended during it. */
void infer_waits(struct store *store, const struct dump *dump);
