/*
 * A store from the outlines of a job's ranks. It has their steps and their parts in collectives as
 * the traces had them, and a few commands that keep each device as busy as it was.
 */
#pragma once

#include "analysis/job/outline.h"

/* A work with no spans, which stands for any call or range. */
#define RESTORED_CALL 0

/* Adds a process for @outline, and returns the work of its first part. The others follow it. */
uint32_t restore_rank(struct store *store, const struct outline *outline);

/* The engine that stands for all those of @process, or NONE if it has no commands. */
uint32_t restored_engine(const struct store *store, uint32_t process);
