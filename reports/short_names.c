#include "reports/short_names.h"

#include "reports/cxx_name.h"

/* Each round tells apart one more difference. Names that are still alike then are shown whole. */
#define MOST_ROUNDS 12

struct short_name {
	const char *original;
	cxx_name tree; /* empty if the name is shown whole */
	name_t shown;  /* in the pool */
};

struct short_names {
	struct names pool;
	struct map places; /* from an original to its place in @all */
	VEC(struct short_name) all;
};

static size_t spell(struct short_names *short_names, struct short_name *name)
{
	struct sink text = sink_to(SINK_MEMORY);

	if (name->tree.count)
		cxx_name_write(&text, &name->tree);
	else
		sink_string(&text, name->original);
	name->shown = names_add(&short_names->pool, sink_contents(&text));
	sink_free(&text);
	return names_text(&short_names->pool, name->shown).length;
}

/* The functor says what a generic kernel does, so it stays even if there is no room. */
static void shorten(struct short_names *short_names, struct short_name *name, size_t room)
{
	if (spell(short_names, name) > room)
		name->tree = cxx_name_parse(name->original);
	for (enum cxx_weight least = CXX_DETAIL; name->tree.count && least <= CXX_FUNCTOR;
	     least++) {
		cxx_name_keep(&name->tree, least);
		if (spell(short_names, name) <= room)
			break;
	}
}

static bool are_alike(const struct cxx_node *a, const struct cxx_node *b)
{
	return a->kind == b->kind && a->parent == b->parent && text_equal(a->text, b->text);
}

/* The first node in which two trees differ; the count of both if there is none. */
static uint32_t first_difference(const cxx_name *a, const cxx_name *b)
{
	uint32_t index = 0;

	while (index < a->count && index < b->count && are_alike(&a->at[index], &b->at[index]))
		index++;
	return index;
}

struct clash {
	uint32_t first; /* the first name with this spelling, plus 1 */
	bool is_shared;
	uint32_t node; /* the first in which any of them differ */
};

/* Where names are spelled alike, shows the first part in which they differ. False if none are. */
static bool tell_apart(struct short_names *short_names, bool gives_up)
{
	struct clash *clashes = xcalloc(short_names->pool.texts.count, sizeof(*clashes));
	bool found = false;

	vec_for_each(name, &short_names->all) {
		struct clash *clash = &clashes[name->shown];

		if (!clash->first) {
			*clash = (struct clash){ name - short_names->all.at + 1, false, NONE };
		} else if (name->tree.count) {
			const cxx_name *first = &short_names->all.at[clash->first - 1].tree;

			clash->node = min_size(clash->node, first_difference(first, &name->tree));
		}
		clash->is_shared = name != &short_names->all.at[clash->first - 1];
	}
	vec_for_each(name, &short_names->all) {
		const struct clash *clash = &clashes[name->shown];

		if (!clash->is_shared || !name->tree.count)
			continue;
		found = true;
		if (gives_up || !clash->node || clash->node == NONE)
			vec_free(&name->tree);
		else if (clash->node < name->tree.count)
			cxx_name_reveal(&name->tree, clash->node);
		spell(short_names, name);
	}
	free(clashes);
	return found;
}

struct short_names *short_names_new(const struct names *names, const name_t *originals,
				    size_t count, size_t room)
{
	struct short_names *short_names = xcalloc(1, sizeof(*short_names));

	names_init(&short_names->pool);
	for (size_t i = 0; i < count; i++) {
		uint32_t *place = map_put(&short_names->places, originals[i]);

		if (*place != NONE)
			continue;
		*place = short_names->all.count;
		*vec_push(&short_names->all) =
			(struct short_name){ names_string(names, originals[i]) };
		shorten(short_names, vec_last(&short_names->all), room);
	}
	for (int round = 1; tell_apart(short_names, round >= MOST_ROUNDS); round++)
		continue;
	return short_names;
}

void short_names_free(struct short_names *short_names)
{
	if (!short_names)
		return;
	vec_for_each(name, &short_names->all)
		vec_free(&name->tree);
	vec_free(&short_names->all);
	map_free(&short_names->places);
	names_free(&short_names->pool);
	free(short_names);
}

const char *short_name_of(const struct short_names *short_names, name_t original)
{
	return names_string(&short_names->pool,
			    short_names->all.at[map_get(&short_names->places, original)].shown);
}
