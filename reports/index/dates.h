/* When a run took place, as "2027-01-02T09:11:00" or "2027-01-02". These sort as strings. */
#pragma once

#include <time.h>

#include "base/text.h"

struct date {
	char text[20]; /* empty if unknown */
};

struct date date_of_time(time_t seconds);

/* The first date and time that begins a line of @head, as CI runners and loggers write them. */
struct date date_in_log(const char *head);

/* The last day that @path names. Unless it is NULL, *@start is set to where. */
struct date date_in_path(const char *path, const char **start);

/* Seconds since 1970, or 0 if @date is none. */
int64_t date_seconds(const char *date);
