/* Frames: how often each display showed one, which came late, and why. */
#pragma once

#include "store/view.h"

/* Whether a display shows frames in the window. Their lines then make the verdict. */
bool view_has_frames(const struct view *view);

/* Adds `displays`, `late_frames`, and rows of `pace` and of the verdict, if there is a display. */
void frames_summarise(struct view *view);
