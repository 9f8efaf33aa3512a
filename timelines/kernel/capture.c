#include "timelines/kernel/capture.h"

#include "base/search.h"

/* How many timelines with one id are looked through: far more than there are GPUs in a machine. */
#define MOST_TIMELINES_WITH_ID 64

/* Unpacks @key, so that capture_engine(), run for every event, keeps its id in registers. */
uint32_t capture_add_engine(struct capture *capture, uint64_t key)
{
	*map_put(&capture->engine_index, key) = capture->engines.count;
	*vec_push(&capture->engines) = (struct kernel_engine){
		.id = { key >> 32, key >> 16 & 0xff, key & 0xffff, key >> 24 & 0x3f, key >> 31 & 1,
			key >> 30 & 1 },
	};
	return capture->engines.count - 1;
}

uint32_t capture_task(struct capture *capture, const struct kernel_task *task)
{
	/* By a hash alone, since this runs for every request: two tasks will not share 64 bits. */
	uint32_t *index = map_put(&capture->task_index, hash_mix(text_hash(task->name), task->tid));

	if (*index == NONE) {
		*index = capture->tasks.count;
		*vec_push(&capture->tasks) =
			(struct task){ names_add(&capture->store->names, task->name), task->tid,
				       NONE, NONE };
	}
	if (task->pid != NONE)
		capture->tasks.at[*index].pid = task->pid;
	return *index;
}

static uint32_t add_timeline(struct capture *capture, uint32_t device, uint64_t id)
{
	uint32_t *newest = map_put(&capture->timeline_index, (uint32_t)id);

	*vec_push(&capture->timelines) = (struct timeline){
		.id = id,
		.device = device,
		.same_id = *newest,
		.engine = NONE,
		.owner = NONE,
		.added_ns = NEVER,
	};
	*newest = capture->timelines.count - 1;
	return *newest;
}

uint32_t capture_timeline(struct capture *capture, uint32_t device, uint64_t id)
{
	uint32_t index = map_get(&capture->timeline_index, (uint32_t)id);

	for (int tries = 0; index != NONE && tries < MOST_TIMELINES_WITH_ID; tries++) {
		const struct timeline *timeline = &capture->timelines.at[index];

		if (timeline->id == id && timeline->device == device)
			return index;
		index = timeline->same_id;
	}
	return add_timeline(capture, device, id);
}

uint32_t capture_reuse_timeline(struct capture *capture, uint32_t previous)
{
	finding_count(capture->store, FINDING_CONTEXT_REUSED, 1);
	return add_timeline(capture, capture->timelines.at[previous].device,
			    capture->timelines.at[previous].id);
}

void capture_rename_timeline(struct capture *capture, uint32_t timeline, uint64_t id)
{
	capture->timelines.at[timeline].id = id;
	*map_put(&capture->timeline_index, (uint32_t)id) = timeline;
}

/* Where @order is or belongs among the members of @timeline. */
static ALWAYS_INLINE size_t find_member(struct timeline *timeline, int64_t order)
{
	timeline->cursor = search_near(i, timeline->members.count, timeline->cursor,
				       timeline->members.at[i].key < order);
	return timeline->cursor;
}

uint32_t capture_find_request(const struct capture *capture, uint32_t timeline, uint32_t seqno)
{
	const keyed_vec *members = &capture->timelines.at[timeline].members;
	int64_t order = timeline_order(&capture->timelines.at[timeline], seqno);
	size_t place = find_member(&capture->timelines.at[timeline], order);

	return place < members->count && members->at[place].key == order ? members->at[place].index
									 : NONE;
}

uint32_t capture_request(struct capture *capture, uint32_t timeline_index, uint32_t seqno)
{
	keyed_vec *members = &capture->timelines.at[timeline_index].members;
	int64_t order = timeline_order(&capture->timelines.at[timeline_index], seqno);
	size_t place = find_member(&capture->timelines.at[timeline_index], order);

	if (place < members->count && members->at[place].key == order)
		return members->at[place].index;
	vec_reserve(members, 1);
	memmove(members->at + place + 1, members->at + place,
		(members->count++ - place) * sizeof(*members->at));
	members->at[place] = (struct keyed){ order, capture->requests.count };
	*vec_push_bulk(&capture->requests) = (struct request){
		.seqno = seqno,
		.add_ns = NEVER,
		.submit_ns = NEVER,
		.handed_ns = NEVER,
		.in_ns = NEVER,
		.signal_ns = NEVER,
		.listen_ns = NEVER,
		.bound_ns = NEVER,
		.done_ns = NEVER,
		.timeline = timeline_index,
		.engine = NONE,
		.first_slice = NONE,
		.first_wait = NONE,
		.newest_dependency = NONE,
		.submitter = NONE,
	};
	return members->at[place].index;
}

void capture_order_requests(struct capture *capture)
{
	uint32_t position = 0;

	capture->sequence = xcalloc(capture->requests.count, sizeof(*capture->sequence));
	capture->slices_end_ns = xcalloc(capture->requests.count, sizeof(int64_t));
	vec_for_each(timeline, &capture->timelines) {
		timeline->first = position;
		timeline->count = timeline->members.count;
		vec_for_each(member, &timeline->members) {
			struct request *request = &capture->requests.at[member->index];

			capture->engines.at[request->engine].is_used = true;
			request->position = position;
			capture->sequence[position++] = member->index;
		}
		vec_free(&timeline->members);
	}
}

void moments_sort(moment_vec *moments)
{
	for (size_t i = 1; i < moments->count; i++) {
		if (moments->at[i].time_ns < moments->at[i - 1].time_ns) {
			vec_sort_by(moments, time_ns);
			return;
		}
	}
}

int64_t *capture_predecessor_ends(const struct capture *capture)
{
	int64_t *ends_ns = xcalloc(capture->requests.count, sizeof(*ends_ns));

	vec_for_each(timeline, &capture->timelines)
		for (uint32_t i = timeline->first + 1; i < timeline->first + timeline->count; i++)
			ends_ns[i] = max_i64(ends_ns[i - 1], capture->slices_end_ns[i - 1]);
	return ends_ns;
}

void capture_add_slice(struct capture *capture, struct request *request, struct slice slice)
{
	uint32_t index = capture->slices.count;

	slice.next = NONE;
	*vec_push(&capture->slices) = slice;
	if (request->first_slice == NONE)
		request->first_slice = index;
	else
		capture->slices.at[request->last_slice].next = index;
	request->last_slice = index;
	capture->slices_end_ns[request->position] = slice.end_ns;
}

void capture_free(struct capture *capture)
{
	vec_for_each(engine, &capture->engines) {
		vec_free(&engine->ports);
		vec_free(&engine->notifies);
		vec_free(&engine->residencies);
	}
	vec_for_each(timeline, &capture->timelines)
		vec_free(&timeline->members);
	vec_free(&capture->engines);
	vec_free(&capture->tasks);
	vec_free(&capture->timelines);
	vec_free(&capture->requests);
	vec_free(&capture->wait_moments);
	vec_free(&capture->frequencies);
	vec_free(&capture->holes);
	vec_free(&capture->early_fences);
	vec_free(&capture->slices);
	vec_free(&capture->waits);
	map_free(&capture->engine_index);
	map_free(&capture->task_index);
	map_free(&capture->timeline_index);
	map_free(&capture->fence_owners);
	vec_free(&capture->dependencies);
	map_free(&capture->foreign_dependencies);
	vec_free(&capture->listeners);
	map_free(&capture->first_listeners);
	vec_free(&capture->poller.sleeps);
	free(capture->sequence);
	free(capture->slices_end_ns);
}
