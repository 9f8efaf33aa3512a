/* A display's frames, and the paths of the late ones, for the page to draw. */
#pragma once

#include "analysis/lateness.h"

/* Adds a route to @view with the frames of @display that were shown in its window. */
void frame_route_add(struct view *view, struct walker *walker, const struct display *display);
