/* Files each i915 and dma_fence event under the request that it is about. */
#pragma once

#include "timelines/kernel/capture.h"

void collect_event(struct capture *capture, const struct kernel_event *event);

/* The request that @event is about. It is added if it is new. */
uint32_t collect_request(struct capture *capture, const struct kernel_event *event);

/* Notes that @kind happened to request @index, when and by whom @event says. */
void collect_note(struct capture *capture, uint32_t index, enum kernel_event_kind kind,
		  const struct kernel_event *event);

/* Tries again the fence events that came before any other event of their request. */
void collect_early_fences(struct capture *capture);

/* Whether @event is about a request that is older than its timeline's newest, yet unknown. */
bool collect_is_stray(struct capture *capture, const struct kernel_event *event);
