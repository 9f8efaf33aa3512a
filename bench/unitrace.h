/*
 * A modelled program under a modelled unitrace. Faults are planted in the GPU's ticks, which then
 * pass through the tool's own arithmetic. It gives what the tool would write, and the truth.
 */
#pragma once

#include "base/sink.h"

enum tool_fault {
	FAULT_NONE,
	FAULT_TORN,
	FAULT_END_EARLY,
	FAULT_START_LATE,
	FAULT_NO_END,
	FAULT_NO_START,
	FAULT_NEITHER,
	FAULT_STALE,
	FAULT_OUTLASTS_WRAP,
	FAULT_COUNT,
};

enum tool_output {
	TOOL_KERNEL_LOGGING,
	TOOL_DEVICE_LOGGING,
	TOOL_DEVICE_TIMELINE,
};

struct tool_config {
	uint64_t seed;
	size_t commands;
	uint64_t tick_hz;
	unsigned int tick_bits;
	bool converts_in_doubles; /* as from 2026-02-18 */
	enum tool_output output;
	enum tool_fault fault;
	double fault_share;
	size_t kernel_names;
	double long_share;  /* of the kernels, which then run for up to 100 s and are healthy */
	size_t buffer_size; /* the commands before the first flush, or 0 to flush at exit */
	/* The program waits for each batch's last event, so the rest are collected with no link. */
	bool waits_for_events;
};

struct tool_command {
	int64_t submit_ns;
	int64_t start_ns;
	int64_t end_ns;
	int64_t wait_start_ns; /* of the call that saw it complete */
	int64_t wait_end_ns;
	uint64_t recorded_start_ns;
	uint64_t recorded_duration_ns;
	uint32_t name; /* 0 is a copy, 1 a fill, and the rest are kernels */
	enum tool_fault fault;
};

struct tool_run {
	struct tool_config config;
	VEC(struct tool_command) commands; /* command n has the id n + 1 */
};

extern const char *const tool_fault_names[FAULT_COUNT];

/* A healthy run on Lunar Lake, with kernel logging. */
struct tool_config tool_default_config(void);

/* The caller frees the commands. */
struct tool_run tool_simulate(const struct tool_config *config);
void tool_print(struct sink *out, const struct tool_run *run);
