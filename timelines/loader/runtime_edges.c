/*
 * The edges between the calls of Unified Runtime. Its lines list the events that a call waits for,
 * where the loader's give only the address of the list.
 */
#include "timelines/loader/log.h"

static void link_wait_list(struct store *store, const struct map *by_event, name_t wait_list,
			   enum edge_kind kind, uint32_t work)
{
	uint64_t event;

	for (const char *at = store_string(store, wait_list); (at = strstr(at, "0x"));) {
		at = scan_hex(at + 2, &event);
		store_add_edge(store, kind, map_get(by_event, event), work, QUALITY_MEASURED);
	}
}

void runtime_edges_add(struct log *log, const struct run *run)
{
	struct store *store = log->store;
	/* The latest call to enqueue work, by its event and by its queue. */
	struct map by_event = { 0 }, by_queue = { 0 };

	vec_for_each(call, &run->calls) {
		const struct arguments *arguments = call_arguments(log, call);
		struct text name = names_text(&store->names, call->name);

		if (call->style != STYLE_UR || call->flags & CALL_FAILED || !call_is_counted(call))
			continue;
		if (text_starts_with(name, TEXT("urEnqueue"))) {
			link_wait_list(store, &by_event, arguments->wait_list, EDGE_DEPENDENCY,
				       call->work);
			*map_put(&by_queue, arguments->subject) = call->work;
		} else if (text_equal(name, TEXT("urEventWait"))) {
			link_wait_list(store, &by_event, arguments->wait_list, EDGE_WAIT,
				       call->work);
		} else if (text_equal(name, TEXT("urQueueFinish")) && arguments->subject) {
			store_add_edge(store, EDGE_WAIT, map_get(&by_queue, arguments->subject),
				       call->work, QUALITY_MEASURED);
		}
		if (arguments->signal)
			*map_put(&by_event, arguments->signal) = call->work;
	}
	map_free(&by_event);
	map_free(&by_queue);
}
