/* Displays: their vblanks, and the frames that were shown on them. */
#pragma once

#include "timelines/kernel/capture.h"

struct display_event {
	int64_t time_ns;
	uint32_t crtc;
	uint32_t sequence;
	uint32_t task;	/* that updated the pipe, or NONE */
	uint32_t flip;	/* that a delivery announced, or NONE */
	uint8_t kind;	/* enum display_kind */
	bool has_file;	/* a program is told of it, and not only the kernel */
	bool is_answer; /* to a program that asked to be woken at a vblank */
};

/* A program's request to be told of a vblank. */
struct vblank_request {
	uint64_t file;
	uint32_t crtc;
	uint32_t sequence;
};

/* A frame that was shown, and the thread that committed it. */
struct flip {
	int64_t previous_ns; /* when the frame before was shown */
	int64_t shown_ns;
	int64_t commit_ns;
	uint32_t task; /* or NONE, if it is not known */
	uint32_t work;
	uint32_t crtc;
	bool has_origin; /* an edge from the committing thread leads to it */
};

struct displays {
	VEC(struct display_event) events;
	VEC(struct vblank_request) unanswered;
	VEC(struct flip) flips; /* by display, then in time order */
};

/* Returns the index of @event if it is a delivery, and otherwise NONE. */
uint32_t displays_handle(struct displays *displays, struct capture *capture,
			 const struct kernel_event *event);

/* Finds the flips, and adds a track for each display with its frames and vblanks. */
void displays_emit(struct displays *displays, struct capture *capture, uint32_t source);

/* Gives the frames that have no origin yet the request that they showed. */
void displays_link_requests(const struct displays *displays, const struct capture *capture,
			    uint32_t first_work);
void displays_free(struct displays *displays);
