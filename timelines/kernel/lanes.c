/* Names the engines, processes and contexts of a kernel trace. */
#include <inttypes.h>

#include "timelines/kernel/passes.h"

const char *const engine_class_names[CLASS_OTHER + 1] = { "rcs",  "bcs", "vcs",
							  "vecs", "ccs", "other" };

bool engine_name_read(struct text name, uint32_t *class, uint32_t *number)
{
	if (!name.length || !is_digit(text_end(name)[-1]))
		return false;
	for (*class = 0; *class < CLASS_OTHER; ++*class) {
		struct text rest = name;

		if (!text_skip(&rest, text_of(engine_class_names[*class])))
			continue;
		for (*number = 0; rest.length && is_digit(*rest.at); rest.at++, rest.length--)
			*number = *number * 10 + (uint32_t)(*rest.at - '0');
		return !rest.length;
	}
	return false;
}

#define MOST_GTS 4

struct ring {
	enum engine_class class;
	uint32_t instance;
};

static const struct ring old_rings[] = {
	{ CLASS_RENDER }, { CLASS_COPY }, { CLASS_VIDEO }, { CLASS_VIDEO, 1 }, { CLASS_ENHANCE },
};

/* Linux 4.17 made room for Ice Lake's engines. */
static const struct ring rings[] = {
	{ CLASS_RENDER },   { CLASS_COPY },	{ CLASS_VIDEO },   { CLASS_VIDEO, 1 },
	{ CLASS_VIDEO, 2 }, { CLASS_VIDEO, 3 }, { CLASS_ENHANCE }, { CLASS_ENHANCE, 1 },
};

static struct ring identify(const struct capture *capture, const struct kernel_engine *engine)
{
	if (!engine->id.is_ring)
		return (struct ring){ min_size(engine->id.class, CLASS_OTHER),
				      engine->id.instance };
	if (engine->id.instance >= (capture->old_names ? ARRAY_SIZE(old_rings) : ARRAY_SIZE(rings)))
		return (struct ring){ CLASS_OTHER, engine->id.instance };
	return (capture->old_names ? old_rings : rings)[engine->id.instance];
}

/* A GT is named only where it tells engines apart, as the tiles of a Data Center GPU Max are. */
static name_t device_name(struct capture *capture, struct engine_id id)
{
	struct names *names = &capture->store->names;
	name_t name;

	if (!id.is_xe)
		return names_printf(names, "card%u", id.device);
	name = id.device ? names_printf(names, "%04x:%02x:%02x.%x", id.device >> 16,
					id.device >> 8 & 0xff, id.device >> 3 & 0x1f, id.device & 7)
			 : store_name(capture->store, "xe");
	for (struct engine_id other = { id.device, id.class, id.instance, .is_xe = true };
	     other.gt < MOST_GTS; other.gt++)
		if (other.gt != id.gt && map_get(&capture->engine_index, engine_key(other)) != NONE)
			return names_printf(names, "%s gt%u", names_string(names, name), id.gt);
	return name;
}

static struct track describe(struct capture *capture, const struct kernel_engine *engine,
			     uint32_t source)
{
	struct names *names = &capture->store->names;
	struct ring ring = identify(capture, engine);

	return (struct track){
		.kind = TRACK_ENGINE,
		.source = source,
		.process = NONE,
		.parent = NONE,
		.is_private = true,
		.device = device_name(capture, engine->id),
		.name = ring.instance == VIRTUAL_INSTANCE
				? names_printf(names, "%s-virtual", engine_class_names[ring.class])
				: names_printf(names, "%s%u", engine_class_names[ring.class],
					       ring.instance),
		.ring = !engine->id.is_ring ? names_printf(names, "%u:%u", engine->id.class,
							   engine->id.instance)
					    : names_printf(names, "%u", engine->id.instance),
	};
}

static void emit_engines(struct capture *capture, uint32_t source)
{
	keyed_vec order = { 0 };

	vec_for_each(request, &capture->requests)
		capture->engines.at[request->engine].is_used = true;
	vec_for_each(engine, &capture->engines) {
		struct ring ring = identify(capture, engine);

		if (engine->is_used || engine->residencies.count)
			keyed_add(&order,
				  (int64_t)engine->id.device << 30 | (engine->id.gt & 0x3f) << 24 |
					  ring.class << 16 | (ring.instance & 0xffff),
				  engine - capture->engines.at);
	}
	keyed_sort(&order);
	vec_for_each(item, &order) {
		struct kernel_engine *engine = &capture->engines.at[item->index];

		engine->store_index =
			store_track(capture->store, describe(capture, engine, source));
	}
	vec_free(&order);
}

/* Most layouts give only a thread id. */
static uint32_t process_of(struct store *store, uint32_t source, const struct task *task)
{
	uint32_t id = task->pid != NONE ? task->pid : task->tid;

	return store_process(store, source,
			     (struct process){ task->name, id == NONE ? UNKNOWN : id, UNKNOWN,
					       .pid_is_thread_id = task->pid == NONE,
					       .is_private = true });
}

uint32_t lanes_thread(struct capture *capture, uint32_t index, const struct timeline *timeline,
		      bool submits)
{
	struct store *store = capture->store;
	struct task *task = &capture->tasks.at[index];
	const struct track *context = &store->tracks.at[timeline->store_index];
	struct track thread =
		track_named(TRACK_THREAD, context->source, context->process, task->name);

	if (task->track != NONE)
		return task->track;
	if (!submits && task->name != track_process_name(store, context))
		thread.process = process_of(store, context->source, task);
	thread.label = task->name;
	if (task->tid != NONE) {
		thread.name = names_printf(&store->names, "%u", task->tid);
		thread.label = names_printf(&store->names, "%s[%u]",
					    store_string(store, task->name), task->tid);
	}
	task->track = store_track(store, thread);
	return task->track;
}

void pass_emit_lanes(struct capture *capture, uint32_t source)
{
	struct store *store = capture->store;

	emit_engines(capture, source);
	vec_for_each(timeline, &capture->timelines) {
		struct track context =
			track_named(TRACK_CONTEXT, source, NONE,
				    names_printf(&store->names, "%" PRIu64, timeline->id));

		if (timeline_is_unnamed(timeline))
			context.name = names_printf(&store->names, "guc%u", timeline->guc_id);
		if (timeline->owner != NONE)
			context.process =
				process_of(store, source, &capture->tasks.at[timeline->owner]);
		timeline->store_index = store_add_track(store, context);
	}
}
