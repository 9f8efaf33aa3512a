/* Where lines break, in cells and in the paragraphs of layout.h. Never inside a number. */
#pragma once

#include "base/text.h"

/* Takes from @rest, which ends in a NUL, what fits @width. Only a wider word than that is split. */
struct text fold_line(struct text *rest, size_t width);
