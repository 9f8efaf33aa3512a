#include "parsers/binary/sequence.h"

/* The kernel's limit is 15. */
#define LONGEST_TASK_NAME 64
/* What malloc() and the heap add to a run, however short it is. */
#define RUN_OVERHEAD_BYTES 128
#define PREFETCH_BYTES 1024

static bool goes_before(const struct record_run *a, const struct record_run *b)
{
	return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->rank < b->rank);
}

void sequence_add_run(struct sequence *sequence, struct sink *records, uint16_t buffer)
{
	size_t length = records->bytes.count, index = sequence->runs.count;
	struct record_run run;
	char *start;

	if (!length)
		return;
	start = xreallocarray(records->bytes.at, length + sizeof(uint64_t), 1);
	*records = sink_to(SINK_MEMORY);
	run = (struct record_run){ ((struct record *)start)->time_ns,
				   (uint64_t)buffer << 48 | sequence->run_count++, start,
				   start + length, start };
	sequence->held_bytes += length + RUN_OVERHEAD_BYTES;
	vec_push(&sequence->runs);
	for (; index && goes_before(&run, &sequence->runs.at[(index - 1) / 2]);
	     index = (index - 1) / 2)
		sequence->runs.at[index] = sequence->runs.at[(index - 1) / 2];
	sequence->runs.at[index] = run;
}

/* The first run has been read on. Moves it to its place in the heap, or drops it at its end. */
static void requeue_first(struct sequence *sequence)
{
	struct record_run *runs = sequence->runs.at;

	if (runs->at < runs->end) {
		runs->time_ns = ((struct record *)runs->at)->time_ns;
	} else {
		sequence->held_bytes -= (size_t)(runs->end - runs->start) + RUN_OVERHEAD_BYTES;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): no two runs share memory */
		free(runs->start);
		*runs = runs[--sequence->runs.count];
	}
	for (size_t index = 0, child; (child = 2 * index + 1) < sequence->runs.count;
	     index = child) {
		struct record_run parent;

		child += child + 1 < sequence->runs.count &&
			 goes_before(&runs[child + 1], &runs[child]);
		if (!goes_before(&runs[child], &runs[index]))
			break;
		parent = runs[index];
		runs[index] = runs[child];
		runs[child] = parent;
	}
}

void sequence_name_task(struct sequence *sequence, uint32_t tid, struct text name)
{
	size_t length = min_size(name.length, LONGEST_TASK_NAME);
	struct text *copy = arena_object(&sequence->arena, sizeof(*copy) + length);

	*copy = text_trim((struct text){ memcpy(copy + 1, name.at, length), length });
	*map_put(&sequence->names_by_tid, tid) = sequence->task_names.count;
	*vec_push(&sequence->task_names) = copy;
}

static void learn_task_names(struct sequence *sequence, const struct record *record)
{
	struct text raw = record_payload(record);

	for (size_t i = 0; i < record->layout->task_count; i++) {
		const struct named_task *task = &record->layout->tasks[i];
		uint32_t tid = place_number(task->tid, raw.at);

		if (map_get(&sequence->names_by_tid, tid) == NONE)
			sequence_name_task(sequence, tid, place_text(task->name, raw));
	}
}

/* Names the task of an event, or notes what another record says. */
static inline void follow(struct sequence *sequence, struct record *record)
{
	static const struct text nameless = { "", 0 };
	uint32_t name;

	if (record->kind == RECORD_EVENT) {
		name = map_get(&sequence->names_by_tid, record->tid);
		record->task_name = name == NONE ? &nameless : sequence->task_names.at[name];
		sequence->has_events = true;
		if (sequence->learns_task_names)
			learn_task_names(sequence, record);
	} else if (record->kind == RECORD_NAME) {
		sequence_name_task(sequence, record->tid, record_payload(record));
	} else if (record->kind == RECORD_FORK) {
		name = map_get(&sequence->names_by_tid, record->number);
		*map_put(&sequence->names_by_tid, record->tid) = name;
	} else if (record->kind == RECORD_DAMAGED) {
		sequence->has_damage = true;
	}
}

/* The time up to which records may go on. */
static int64_t due_ns(const struct sequence *sequence)
{
	return sequence->has_ended || sequence->held_bytes > MOST_HELD_BYTES
		       ? INT64_MAX
		       : sequence->complete_ns;
}

/* Passes on the first record, and about @room bytes of its run that come before any other's. */
static void pass_on(struct sequence *sequence, struct sink *out, size_t room)
{
	struct record_run *runs = sequence->runs.at;
	char *at = runs->at, *end = at + min_size(room, runs->end - at);
	int64_t last_ns = due_ns(sequence);

	for (size_t child = 1; child <= 2 && child < sequence->runs.count; child++)
		last_ns = min_i64(last_ns, runs[child].time_ns - 1);
	do {
		/* A run waits so long for its turn that it has left the caches. */
		__builtin_prefetch(at + min_size(PREFETCH_BYTES, runs->end - at));
		follow(sequence, (struct record *)at);
		at += record_bytes((struct record *)at);
	} while (at < end && ((struct record *)at)->time_ns <= last_ns);
	sink_text(out, text_between(runs->at, at));
	runs->at = at;
	requeue_first(sequence);
}

static void add_last_notices(const struct sequence *sequence, struct sink *out)
{
	if (sequence->is_damaged)
		record_add(out, RECORD_DAMAGED, 0, TEXT(""));
	if (sequence->is_cut)
		record_add(out, RECORD_CUT, 0, TEXT(""));
}

/*
 * Reading keeps pace with what is passed on. If it waited until nothing was due, the other threads
 * would stand idle while a whole buffer is read.
 */
int sequence_fill(struct sequence *sequence, struct sink *out, size_t length, struct error *error)
{
	while (out->bytes.count < length) {
		bool is_due =
			sequence->runs.count && sequence->runs.at->time_ns <= due_ns(sequence);

		if (is_due &&
		    (sequence->has_ended || sequence->held_bytes >= sequence->needed_bytes)) {
			pass_on(sequence, out, length - out->bytes.count);
		} else if (sequence->has_ended) {
			add_last_notices(sequence, out);
			return 1;
		} else if (sequence->reader->feed(sequence, sequence->state, error)) {
			return -1;
		} else if (!is_due) {
			sequence->needed_bytes = min_size(sequence->held_bytes, MOST_HELD_BYTES);
		}
	}
	return 0;
}

int sequence_open(struct sequence *sequence, const struct binary_reader *reader,
		  struct byte_source *source, unsigned int threads, struct error *error)
{
	*sequence = (struct sequence){ source, threads, .complete_ns = -1, .reader = reader,
				       .state = xcalloc(1, reader->state_size) };
	return reader->open(sequence, sequence->state, error);
}

void sequence_close(struct sequence *sequence)
{
	sequence->reader->close(sequence->state);
	free(sequence->state);
	vec_for_each(run, &sequence->runs)
		free(run->start);
	vec_free(&sequence->runs);
	vec_free(&sequence->task_names);
	map_free(&sequence->names_by_tid);
	arena_free(&sequence->arena);
	layouts_free(&sequence->layouts);
}
