/* The inferences about a kernel trace, in the order in which they run. Each has its own file. */
#pragma once

#include "timelines/kernel/capture.h"

/* Pairs the beginnings and ends of waits. */
void pass_pair_waits(struct capture *capture);

/* Sets each request's done_ns where something marks its end promptly, and its bound_ns. */
void pass_find_completions(struct capture *capture);

/* Replays each execlists engine's ports, to find which context held it when. */
void pass_replay_ports(struct capture *capture);

/* Divides each of those residencies among its context's requests. */
void pass_split_residencies(struct capture *capture);

/* Places the requests that no port accounts for, from the order in which they completed. */
void pass_place_by_completion(struct capture *capture);

/* Withdraws the slices that were inferred across a loss, and adds the blind spots of @source. */
void pass_doubt_holes(struct capture *capture, uint32_t source);

/* Adds the engines, processes and contexts to the store, for @source. */
void pass_emit_lanes(struct capture *capture, uint32_t source);

/* Adds a work and its spans for each request. With @raw, spans that splitting emptied are kept. */
void pass_emit_spans(struct capture *capture, bool raw);
