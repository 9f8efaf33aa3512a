/* Names the engines, processes and contexts of a kernel trace. */
#include <inttypes.h>

#include "timelines/kernel/passes.h"

static const char *const class_names[] = { "rcs", "bcs", "vcs", "vecs", "ccs", "other" };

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

static struct engine describe(struct capture *capture, const struct kernel_engine *engine,
			      uint32_t source)
{
	struct names *names = &capture->model->names;
	struct ring ring = identify(capture, engine);

	return (struct engine){
		.source = source,
		.device = names_printf(names, "card%u", engine->id.device),
		.name = ring.instance == VIRTUAL_INSTANCE
				? names_printf(names, "%s-virtual", class_names[ring.class])
				: names_printf(names, "%s%u", class_names[ring.class],
					       ring.instance),
		.ring = !engine->id.is_ring ? names_printf(names, "%u:%u", engine->id.class,
							   engine->id.instance)
					    : names_printf(names, "%u", engine->id.instance),
	};
}

static void emit_engines(struct capture *capture, uint32_t source)
{
	keyed_vec order = { 0 };

	vec_for_each(engine, &capture->engines) {
		struct ring ring = identify(capture, engine);

		keyed_add(&order,
			  (int64_t)engine->id.device << 24 | ring.class << 16 |
				  (ring.instance & 0xffff),
			  engine - capture->engines.at);
	}
	keyed_sort(&order);
	vec_for_each(item, &order) {
		struct kernel_engine *engine = &capture->engines.at[item->index];

		engine->model_index =
			model_add_engine(capture->model, describe(capture, engine, source));
	}
	vec_free(&order);
}

/*
 * Most layouts give only a thread id, which cannot tell two threads of a program from two runs of
 * it. Those are then taken together by name, and the id is shown only if they all have the same.
 */
static uint32_t process_of(struct model *model, struct map *processes, const struct task *task)
{
	uint32_t id = task->pid != NONE ? task->pid : task->tid;
	uint32_t *index = map_put(processes, map_key(task->name, task->name ? task->pid : id));
	int64_t pid = id == NONE ? UNKNOWN : id;

	if (*index == NONE)
		*index = model_add_process(model, (struct process){ task->name, pid, UNKNOWN });
	else if (model->processes.at[*index].pid != pid)
		model->processes.at[*index].pid = UNKNOWN;
	return *index;
}

void pass_emit_lanes(struct capture *capture, uint32_t source)
{
	struct model *model = capture->model;
	struct map processes = { 0 };

	emit_engines(capture, source);
	vec_for_each(timeline, &capture->timelines) {
		struct context context = { .source = source,
					   .process = NONE,
					   .id = names_printf(&model->names, "%" PRIu64,
							      timeline->id) };

		if (timeline->owner != NONE)
			context.process =
				process_of(model, &processes, &capture->tasks.at[timeline->owner]);
		timeline->model_index = model_add_context(model, context);
	}
	map_free(&processes);
}
