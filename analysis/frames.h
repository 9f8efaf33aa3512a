/* Frames: how often each display showed one, which came late, and why. */
#pragma once

#include "store/view.h"

/* Whether a display shows frames in the window. Their lines then make the verdict. */
bool view_has_frames(const struct view *view);

struct displays_judged;

/* Finds the late frames of every display, and their causes. It adds names, but no tables. */
struct displays_judged *frames_judge(const struct view *view);

/*
 * Adds `displays`, `late_frames`, and rows of `pace` and of the verdict, if there is a display.
 * Frees @judged.
 */
void frames_summarise(struct view *view, struct displays_judged *judged);
