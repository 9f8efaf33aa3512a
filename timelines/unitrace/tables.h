/* The summary's tables of transfer bandwidth and of the balance between ranks. */
#pragma once

#include "store/store.h"

analysis_fn tables_add_transfers_and_ranks;
