/* The inferences about a kernel trace, in the order in which they run. Each has its own file. */
#pragma once

#include "timelines/kernel/capture.h"

/* Runs those up to pass_place_by_completion(), on a capture with requests. */
void passes_infer(struct capture *capture);

/* Runs the rest. Request number i becomes the i-th new work. Room is left for about @later_works
 * more, of one span each. */
void passes_emit(struct capture *capture, uint32_t source, bool raw, size_t later_works);

/* Pairs the beginnings and ends of waits. */
void pass_pair_waits(struct capture *capture);

/* Bounds each request's end by its own events, and sets done_ns where one marks it promptly. */
void pass_find_completions(struct capture *capture);

/* Adds the dependencies that show only in when a request was submitted. */
void pass_infer_dependencies(struct capture *capture);

/* Finds when each request became runnable, at the earliest and at the latest. */
void pass_find_runnable(struct capture *capture);

/* Narrows the bounds of ends by the order of the requests on an engine, and by the polls. */
void pass_bound_by_order(struct capture *capture);

/* Sets done_ns where the bounds of an end are close together. */
void pass_estimate_ends(struct capture *capture);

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

/* Says where a dependency that left no event may have passed for busy time. */
void pass_doubt_dependencies(struct capture *capture, uint32_t first_work);

/* Adds a work and its spans for each request. With @raw, spans that splitting emptied are kept. */
void pass_emit_spans(struct capture *capture, bool raw, size_t later_works);

/* A part of that pass: adds the bounds of @request, which has become @work, if it needs any. */
void bounds_emit(const struct capture *capture, const struct request *request, uint32_t work);

/* Adds the order and the dependencies of the requests, which are the works from @first_work on. */
void pass_emit_edges(struct capture *capture, uint32_t first_work);

/* Adds a work on its thread's track for each wait, with an edge from the request. */
void pass_emit_waits(struct capture *capture, uint32_t first_work);
