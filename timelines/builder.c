#include "timelines/builder.h"

#include "base/units.h"
#include "timelines/training/passes.h"

static void *build_state(struct build *build, const struct builder *builder)
{
	vec_for_each(active, &build->active)
		if (active->builder == builder)
			return active->state;
	if (!builder->spans_inputs)
		store_conclude(build->store);
	*vec_push(&build->active) =
		(struct active_builder){ builder, xcalloc(1, builder->state_size) };
	return vec_last(&build->active)->state;
}

int build_check_lanes(const struct build *build, size_t coming)
{
	if (build->store->tracks.count + coming <= MAX_TRACKS)
		return 0;
	return error_set(build->error, "more than %s engines and contexts, which is the limit",
			 units_count(MAX_TRACKS).text);
}

int build_add(struct build *build, const struct builder *builder, const void *events, size_t count)
{
	if (builder->add(build, build_state(build, builder), events, count))
		return -1;
	return build_check_lanes(build, 0);
}

static void find_structure(struct store *store)
{
	pass_find_steps(store);
	pass_match_collectives(store);
}

int build_finish(struct build *build)
{
	build->store->last_pass = find_structure;
	build->store->threads = max_size(build->store->threads, build->threads);
	vec_for_each(active, &build->active) {
		if (!active->builder->spans_inputs)
			store_conclude(build->store);

		if (active->builder->finish(build, active->state))
			return -1;
	}
	return build_check_lanes(build, 0);
}

void build_release(struct build *build)
{
	vec_for_each(active, &build->active) {
		if (active->builder->release)
			active->builder->release(active->state);
		free(active->state);
	}
	vec_free(&build->active);
}
