#include "reports/index/dates.h"

#define DAY_LENGTH (sizeof("2027-01-02") - 1)

struct date date_of_time(time_t seconds)
{
	struct date date = { "" };
	struct tm fields;

	if (!gmtime_r(&seconds, &fields) ||
	    !strftime(date.text, sizeof(date.text), "%Y-%m-%dT%H:%M:%S", &fields))
		date.text[0] = '\0';
	return date;
}

/* strptime() also takes blanks and short numbers, so @length says how many bytes it must take. */
static struct date scan(const char *at, const char *format, size_t length)
{
	struct tm fields = { 0 };
	const char *end = strncmp(at, "20", 2) ? NULL : strptime(at, format, &fields);

	return end && (size_t)(end - at) == length && !is_digit(*end)
		       ? date_of_time(timegm(&fields))
		       : (struct date){ "" };
}

static struct date scan_time(const char *at)
{
	size_t length = strlen("2027-01-02T09:11:00");
	struct date date = scan(at, "%Y-%m-%dT%H:%M:%S", length);

	return *date.text ? date : scan(at, "%Y-%m-%d %H:%M:%S", length);
}

struct date date_in_log(const char *head)
{
	struct date date = { "" };

	for (const char *line = head; *line && !*date.text; line = strchrnul(line, '\n')) {
		/* Past a byte order mark, and the bracket that Jenkins and spdlog put first. */
		line += strspn(line, "\n\xef\xbb\xbf[");
		date = scan_time(line);
	}
	return date;
}

static struct date scan_day(const char *at)
{
	static const char *const formats[] = { "%Y-%m-%d", "%Y_%m_%d", "%Y.%m.%d", "%Y/%m/%d" };
	struct date date = scan(at, "%Y%m%d", strlen("20270102"));

	for (size_t i = 0; i < ARRAY_SIZE(formats) && !*date.text; i++)
		date = scan(at, formats[i], DAY_LENGTH);
	date.text[DAY_LENGTH] = '\0';
	return date;
}

struct date date_in_path(const char *path, const char **start)
{
	for (const char *at = path + strlen(path); at-- > path;) {
		struct date date =
			at > path && is_digit(at[-1]) ? (struct date){ "" } : scan_day(at);

		if (*date.text && start)
			*start = at;
		if (*date.text)
			return date;
	}
	return (struct date){ "" };
}

int64_t date_seconds(const char *date)
{
	struct tm fields = { 0 };
	const char *time = strptime(date, "%Y-%m-%d", &fields);

	if (time)
		strptime(time, "T%H:%M:%S", &fields);
	return time ? timegm(&fields) : 0;
}
