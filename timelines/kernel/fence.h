/* The handler of dma_fence's events, which every driver's fences share. */
#pragma once

#include "timelines/kernel/capture.h"

enum fence_driver {
	DRIVER_INTEL,
	DRIVER_SCHEDULER,
	DRIVER_DETACHED, /* recent kernels do not name the driver of a signalled fence */
	DRIVER_OTHER,
};

enum fence_driver fence_driver(const struct fence_fields *fence);

/* What @event is to the request whose fence it is about. */
enum request_event fence_request_event(const struct kernel_event *event);

void fence_handle(struct capture *capture, const struct kernel_event *event);

/* Notes @kind for the request with this fence, now or once the request is known. */
void fence_note(struct capture *capture, const struct kernel_event *event, enum request_event kind,
		uint32_t context, uint32_t seqno);

/* Tries again the fence events that came before any other event of their request. */
void fence_settle(struct capture *capture);
