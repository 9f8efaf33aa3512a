/* What each step of each rank was spent on, and the pace of the run. */
#pragma once

#include "store/view.h"

/* Adds the tables `steps` and `pace`, if there are steps. */
analysis_fn steps_summarise;
