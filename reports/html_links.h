/* The columns that tell of a work beyond its spans: its arguments, and the edges into it. */
#pragma once

#include "reports/html_data.h"

struct argument_coder {
	struct page *page;
	uint8_t *users;		      /* by argument: how many works have it, counted up to 2 */
	uint32_t *numbers;	      /* by shared argument: its place in page.arguments, or 0 */
	struct map other_own_entries; /* by key and previous entry, but for its first_own */
	int64_t *last_values;	      /* by key, in this block */
	VEC(uint32_t) pending;	      /* the arguments of one work that need an entry */
};

void argument_coder_init(struct argument_coder *coder, struct page *page);
void argument_coder_start_block(struct argument_coder *coder);
void argument_coder_free(struct argument_coder *coder);

/* Puts the values that only @work has. Returns the head of its list in page.arguments, or 0. */
uint32_t put_arguments(struct sink *column, struct argument_coder *coder, const struct work *work);

struct edge_coder {
	const struct page *page;
	size_t next;			  /* the first edge that leads to a work yet to come */
	int64_t lengths[EDGE_KIND_COUNT]; /* of the block's last edge of each kind, in spans */
	uint32_t least_origin;
	uint32_t greatest_origin;
};

void edge_coder_start_block(struct edge_coder *coder);

/* Puts the edges into @work. Works come in their order. Returns a bit for each kind that it put. */
uint32_t put_edges(struct sink *column, struct edge_coder *coder, uint32_t work);

/* Puts the bounds of where the block's edges come from, so that the page can skip the block. */
void put_origins(struct sink *column, const struct edge_coder *coder);
