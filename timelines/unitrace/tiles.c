#include "timelines/unitrace/tiles.h"

/* Takes `Tile #n: ` off @name. */
static bool take_tile(struct text *name, uint64_t *tile)
{
	struct text rest = *name;

	if (!text_skip(&rest, TEXT("Tile #")))
		return false;
	rest = text_between(scan_decimal(rest.at, tile), text_end(rest));
	if (!text_skip(&rest, TEXT(": ")))
		return false;
	*name = rest;
	return true;
}

/* unitrace puts records that partly overlap, as those of two tiles do, on tracks of one name. */
static bool is_same_engine(const struct lane *a, const struct lane *b)
{
	return a->device == b->device && a->engine == b->engine && a->process == b->process;
}

static bool is_same_launch(const struct device_command *a, const struct device_command *b)
{
	return a->slice.name == b->slice.name && a->id_kind == b->id_kind && a->id == b->id &&
	       a->submit_ns == b->submit_ns;
}

/* A tile is named as its device is where a program uses it directly: `#0` becomes `#0.1`. */
static struct lane lane_of_tile(struct store *store, struct lane lane, uint32_t tile)
{
	const char *device = store_string(store, lane.device), *host = strstr(device, " on ");
	int length = (int)(host ? (size_t)(host - device) : strlen(device));

	lane.device =
		names_printf(&store->names, "%.*s.%u%s", length, device, tile, device + length);
	return lane;
}

/* unitrace writes the records of a launch together, in the order of the tiles. */
void tiles_separate(struct store *store, struct dump *dump)
{
	uint32_t previous_lane = NONE;
	uint64_t tile, previous_tile = 0;
	struct map lanes = { 0 };

	vec_for_each(command, &dump->commands) {
		struct slice *slice = &command->slice;
		struct text name = names_text(&store->names, slice->name);
		uint32_t *lane;

		if (!take_tile(&name, &tile)) {
			previous_lane = NONE;
			continue;
		}
		slice->name = names_add(&store->names, name);
		command->continues = previous_lane != NONE && tile > previous_tile &&
				     is_same_engine(&dump->lanes.at[slice->lane],
						    &dump->lanes.at[previous_lane]) &&
				     is_same_launch(command, command - 1);
		previous_lane = slice->lane;
		previous_tile = tile;
		lane = map_put(&lanes, map_key(slice->lane, (uint32_t)tile));
		if (*lane == NONE) {
			struct lane added =
				lane_of_tile(store, dump->lanes.at[slice->lane], (uint32_t)tile);

			*lane = dump->lanes.count;
			*vec_push(&dump->lanes) = added;
		}
		slice->lane = *lane;
	}
	map_free(&lanes);
}
