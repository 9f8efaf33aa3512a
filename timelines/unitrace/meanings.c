#include "timelines/unitrace/meanings.h"

#include <ctype.h>

#define LONGEST_SHAPE 64
/* An operation is named near the start; the rest of a kernel's name is its template arguments. */
#define COLLECTIVE_WITHIN 64

#define any_of(test, text, list) any_matches(test, text, list, ARRAY_SIZE(list))

/* One that holds another comes before it. unitrace misspells MPI_Reduce_scatter. */
static const struct {
	const char *sign;
	const char *name;
} collectives[] = {
	{ "allreduce", "allreduce" }, { "allgather", "allgather" },
	{ "alltoall", "alltoall" },   { "educescatter", "reducescatter" },
	{ "broadcast", "broadcast" }, { "bcast", "broadcast" },
	{ "barrier", "barrier" },     { "reduce", "reduce" },
	{ "gather", "gather" },	      { "scatter", "scatter" },
};

/* A capital follows each of these. */
static const char *const api_prefixes[] = { "ze", "zes", "zet",	  "zex",  "zel", "cl",
					    "ur", "pi",	 "piext", "cuda", "cu",	 "hip" };
static const char *const sycl_calls[] = { "submit", "mem_alloc", "mem_release" };
static const char *const sync_signs[] = { "Synchronize",     "synchronize", "clFinish",
					  "clWaitForEvents", "QueueFinish", "EventWait",
					  "piEventsWait",    "queue.wait",  "event.wait" };
static const char *const communication_ranges[] = {
	"c10d::",
	"_c10d_functional::",
	"nccl:",
	"xccl:",
	"gloo:",
	"mpi:",
	"oneCCL",
	"oneccl_bindings_for_pytorch::",
	"record_param_comms",
};
static const char *const mpi_transfers[] = { "Send",  "send", "Recv",	 "recv",      "Wait",
					     "Probe", "Put",  "Get_acc", "Accumulate" };
static const char *const operator_prefixes[] = { "aten::", "autograd::", "torch::autograd::" };
static const char *const communication_kernels[] = { "nccl", "rccl", "msccl", "oneccl_" };
static const char *const barrier_signs[] = { "Barrier", "Marker", "Event" };

/* Commands that move bytes, by a word in the call that they are named for. */
static const struct {
	const char *sign;
	enum role role;
	const char *direction; /* where the name gives none */
} transfers[] = {
	{ "Fill", ROLE_FILL, "D" },	    { "Memset", ROLE_FILL, "D" },
	{ "Read", ROLE_COPY, "D2H" },	    { "Write", ROLE_COPY, "H2D" },
	{ "CopyBuffer", ROLE_COPY, "D2D" }, { "Copy", ROLE_COPY, "" },
	{ "Memcpy", ROLE_COPY, "" },	    { "Map", ROLE_COPY, "" },
	{ "Unmap", ROLE_COPY, "" },	    { "Migrate", ROLE_COPY, "" },
	{ "Prefetch", ROLE_COPY, "" },
};

static bool contains(struct text text, struct text word)
{
	return text_find(text, word);
}

static bool begins_with(struct text text, struct text prefix)
{
	return text_starts_with(text, prefix);
}

static bool begins_call(struct text text, struct text prefix)
{
	return text_skip(&text, prefix) && is_capital(*text.at);
}

static bool any_matches(bool (*test)(struct text, struct text), struct text text,
			const char *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (test(text, text_of(list[i])))
			return true;
	return false;
}

name_t meaning_collective(struct store *store, struct text name)
{
	char letters[COLLECTIVE_WITHIN + 1];
	size_t count = 0;

	for (size_t i = 0; i < min_size(name.length, COLLECTIVE_WITHIN) && name.at[i] != '('; i++)
		if (name.at[i] != '_')
			letters[count++] = (char)tolower((unsigned char)name.at[i]);
	letters[count] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(collectives); i++)
		if (strstr(letters, collectives[i].sign))
			return store_name(store, collectives[i].name);
	return 0;
}

name_t meaning_shape(struct store *store, struct text written)
{
	char shape[LONGEST_SHAPE + 1];
	size_t length = 0;

	for (size_t i = 0; i < written.length && length < LONGEST_SHAPE; i++) {
		if (!is_digit(written.at[i]))
			continue;
		if (length && !is_digit(written.at[i - 1]))
			shape[length++] = ',';
		shape[length++] = written.at[i];
	}
	return names_add(&store->names, (struct text){ shape, length });
}

static void add_text(struct store *store, struct meaning *meaning, uint32_t key, name_t name)
{
	if (name)
		store_add_argument(store, &meaning->arguments, key,
				   (union argument_value){ .name = name });
}

static void add_number(struct store *store, struct meaning *meaning, uint32_t key,
		       const char *digits)
{
	uint64_t number;

	if (scan_decimal(digits, &number) > digits)
		store_add_argument(
			store, &meaning->arguments, key,
			(union argument_value){ .integer = (int64_t)min_size(number, INT64_MAX) });
}

/* unitrace puts an ITT task's domain in front of its name. */
static void read_call(struct store *store, struct text name, struct meaning *meaning)
{
	bool is_mpi;

	if (!text_skip(&name, TEXT("PyTorch::")))
		text_skip(&name, TEXT("MPI::"));
	is_mpi = text_starts_with(name, TEXT("MPI_"));
	if (text_skip(&name, TEXT("ProfilerStep#"))) {
		meaning->role = ROLE_STEP;
		add_number(store, meaning, KEY_STEP, name.at);
	} else if (is_mpi || any_of(begins_with, name, communication_ranges)) {
		name_t collective = meaning_collective(store, name);

		add_text(store, meaning, KEY_COLLECTIVE, collective);
		meaning->role = !is_mpi || collective || any_of(contains, name, mpi_transfers)
					? ROLE_COMMUNICATION
					: ROLE_API;
	} else if (any_of(begins_with, name, operator_prefixes)) {
		meaning->role = ROLE_OPERATOR;
	} else if (any_of(begins_call, name, api_prefixes) ||
		   any_of(begins_with, name, sync_signs)) {
		meaning->role = any_of(contains, name, sync_signs) ? ROLE_SYNC : ROLE_API;
	} else if (*name.at == '(' && text_ends_with(name, TEXT(" overhead)"))) {
		meaning->role = ROLE_OVERHEAD;
	} else if (any_of(text_equal, name, sycl_calls)) {
		meaning->role = ROLE_API;
	}
}

/* Reads the `H2D`, `HtoD` or `D` that begins @rest after any brackets. */
static name_t read_direction(struct store *store, const char *rest, enum role role,
			     const char *otherwise)
{
	const char *from = rest + strspn(rest, "( "), *to = from + strspn(from, "HDSMAP");
	bool has_letter = to == from + 1;

	if (role == ROLE_FILL)
		return names_printf(&store->names, "fill %.1s", has_letter ? from : otherwise);
	if (has_letter)
		to += *to == '2' ? 1 : !strncmp(to, "to", 2) ? 2 : 0;
	if (to > from + 1 && strspn(to, "HDSMAP"))
		return names_printf(&store->names, "%c2%c", *from, *to);
	return store_name(store, otherwise);
}

/* unitrace writes `[4096]`; cliloader and onetrace write `4096 bytes`. */
static void read_bytes(struct store *store, const char *rest, struct meaning *meaning)
{
	const char *digits = strstr(rest, " bytes");

	while (digits && digits > rest && is_digit(digits[-1]))
		digits--;
	if (!digits && (digits = strchr(rest, '[')))
		digits++;
	if (digits)
		add_number(store, meaning, KEY_BYTES, digits);
}

/* A command that is no kernel is named for its call, with any details after that. */
static bool read_operation(struct store *store, struct text name, struct meaning *meaning)
{
	struct text call = { name.at, strcspn(name.at, " ([") };

	if (!text_skip(&call, TEXT("zeCommandListAppend")) &&
	    !text_skip(&call, TEXT("clEnqueue")) && !text_equal(call, TEXT("Memcpy")) &&
	    !text_equal(call, TEXT("Memset")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(transfers); i++) {
		if (!text_find(call, text_of(transfers[i].sign)) ||
		    text_find(call, TEXT("Timestamp")))
			continue;
		meaning->role = transfers[i].role;
		add_text(store, meaning, KEY_DIRECTION,
			 read_direction(store, text_end(call), meaning->role,
					transfers[i].direction));
		read_bytes(store, text_end(call), meaning);
		return true;
	}
	if (any_of(contains, call, barrier_signs) || text_find(call, TEXT("Timestamp")))
		meaning->role = ROLE_BARRIER;
	return meaning->role == ROLE_BARRIER;
}

/* Where a launch shape is written, the words before it, and before its two parts. */
static const struct {
	const char *opening;
	const char *grid;
	const char *block;
} shapes[] = {
	{ "[SIMD", " {", "} {" },    /* unitrace and onetrace */
	{ " SIMD", "GWS[", "LWS[" }, /* cliloader */
	{ " GWS[", "GWS[", "LWS[" },
};

static void add_shape(struct store *store, struct meaning *meaning, uint32_t key,
		      const char *written, const char *sign)
{
	const char *at = strstr(written, sign);

	if (at) {
		at += strlen(sign);
		add_text(store, meaning, key,
			 meaning_shape(store, (struct text){ at, strcspn(at, "}]") }));
	}
}

static void read_kernel(struct store *store, struct text name, struct meaning *meaning)
{
	const char *shape = NULL;
	size_t row = 0;

	while (row < ARRAY_SIZE(shapes) && !(shape = text_find(name, text_of(shapes[row].opening))))
		row++;
	add_text(store, meaning, KEY_KERNEL,
		 names_add(&store->names, shape ? text_between(name.at, shape) : name));
	if (shape) {
		add_shape(store, meaning, KEY_GRID, shape, shapes[row].grid);
		add_shape(store, meaning,
			  store_argument_key(store, store_name(store, "block"), ARGUMENT_TEXT),
			  shape, shapes[row].block);
	}
	text_skip(&name, TEXT("void "));
	if (any_of(begins_with, name, communication_kernels)) {
		meaning->role = ROLE_COMMUNICATION;
		add_text(store, meaning, KEY_COLLECTIVE, meaning_collective(store, name));
	}
}

struct meaning meaning_of(struct store *store, struct meanings *meanings, enum work_kind kind,
			  name_t name)
{
	uint32_t *index = name_map_put(&meanings->indexes[kind != WORK_CALL], name);

	if (*index == NONE) {
		struct meaning meaning = { kind == WORK_CALL ? ROLE_RANGE : ROLE_COMPUTE, NONE };
		struct text text = names_text(&store->names, name);

		if (kind == WORK_CALL)
			read_call(store, text, &meaning);
		else if (!read_operation(store, text, &meaning))
			read_kernel(store, text, &meaning);
		*index = meanings->known.count;
		*vec_push(&meanings->known) = meaning;
	}
	return meanings->known.at[*index];
}

void meanings_free(struct meanings *meanings)
{
	vec_free(&meanings->indexes[0]);
	vec_free(&meanings->indexes[1]);
	vec_free(&meanings->known);
}
