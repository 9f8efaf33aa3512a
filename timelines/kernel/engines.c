#include "timelines/kernel/engines.h"

#define MOST_GTS 4

bool engine_name_read(struct text name, uint32_t *class, uint32_t *number)
{
	if (!name.length || !is_digit(text_end(name)[-1]))
		return false;
	for (*class = 0; *class < CLASS_OTHER; ++*class) {
		struct text rest = name;

		if (!text_skip(&rest, text_of(engine_class_name(*class))))
			continue;
		for (*number = 0; rest.length && is_digit(*rest.at); rest.at++, rest.length--)
			*number = *number * 10 + (uint32_t)(*rest.at - '0');
		return !rest.length;
	}
	return false;
}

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

name_t pci_address_name(struct names *names, uint32_t address)
{
	return names_printf(names, "%04x:%02x:%02x.%x", address >> 16, address >> 8 & 0xff,
			    address >> 3 & 0x1f, address & 7);
}

name_t engine_name(struct capture *capture, uint32_t engine)
{
	struct names *names = &capture->store->names;
	struct ring ring = identify(capture, &capture->engines.at[engine]);

	if (ring.instance == VIRTUAL_INSTANCE)
		return names_printf(names, "%s-virtual", engine_class_name(ring.class));
	return names_printf(names, "%s%u", engine_class_name(ring.class), ring.instance);
}

/* A GT is named only where it tells engines apart, as the tiles of a Data Center GPU Max are. */
static name_t device_name(struct capture *capture, struct engine_id id)
{
	struct names *names = &capture->store->names;
	name_t name;

	if (!id.is_xe)
		return names_printf(names, "card%u", id.device);
	name = id.device ? pci_address_name(names, id.device) : store_name(capture->store, "xe");
	for (struct engine_id other = { id.device, id.class, id.instance, .is_xe = true };
	     other.gt < MOST_GTS; other.gt++)
		if (other.gt != id.gt && map_get(&capture->engine_index, engine_key(other)) != NONE)
			return names_printf(names, "%s gt%u", names_string(names, name), id.gt);
	return name;
}

static struct track describe(struct capture *capture, uint32_t index, uint32_t source)
{
	struct names *names = &capture->store->names;
	struct engine_id id = capture->engines.at[index].id;
	struct track track =
		engine_named(source, device_name(capture, id), engine_name(capture, index));

	track.ring = id.is_ring ? names_printf(names, "%u", id.instance)
				: names_printf(names, "%u:%u", id.class, id.instance);
	return track;
}

void engines_emit(struct capture *capture, uint32_t source, bool is_private)
{
	keyed_vec order = { 0 };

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
		struct track track = describe(capture, item->index, source);

		track.is_private = is_private;
		capture->engines.at[item->index].store_index = store_track(capture->store, track);
	}
	vec_free(&order);
}
