/* The tables of device commands and host calls, by name. */
#pragma once

#include "store/store.h"

void named_summarise(struct store *store);
