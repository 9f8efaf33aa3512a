/* With --separate-tiles, unitrace records a launch once for each tile that it was spread over. */
#pragma once

#include "timelines/unitrace/dump.h"

/* Moves each `Tile #n: name` to its tile's own lane, and joins those that are one launch. */
void tiles_separate(struct store *store, struct dump *dump);
