#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"

static struct quantity scaled(double value, const char *const *units, size_t unit_count)
{
	struct quantity quantity;
	size_t unit = 0;
	int decimals = 0;

	for (; fabs(value) >= 999.5 && unit + 1 < unit_count; unit++)
		value /= 1000;
	if (unit)
		decimals = (fabs(value) < 99.95) + (fabs(value) < 9.995);
	snprintf(quantity.text, sizeof(quantity.text), "%.*f %s", decimals, value, units[unit]);
	return quantity;
}

struct quantity units_duration(int64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	return ns ? scaled((double)ns, units, ARRAY_SIZE(units)) : (struct quantity){ "0" };
}

struct quantity units_bytes(double bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB", "PB" };

	return scaled(bytes, units, ARRAY_SIZE(units));
}

struct quantity units_count(int64_t count)
{
	struct quantity quantity = { "" };
	char digits[24], *out = quantity.text;
	int length = snprintf(digits, sizeof(digits), "%" PRId64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0 && is_digit(digits[i - 1]))
			*out++ = ',';
		*out++ = digits[i];
	}
	return quantity;
}

static int64_t unit_ns(struct text unit)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "", 1 },
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "µs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "min", 60 * NS_PER_S },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (text_equal(unit, text_of(units[i].name)))
			return units[i].ns;
	return 0;
}

bool units_parse_duration(const char *string, int64_t *ns)
{
	const char *digits = string + (*string == '-' || *string == '+');
	uint64_t whole, ignored;
	const char *point = scan_decimal(digits, &whole);
	const char *end = *point == '.' ? scan_decimal(point + 1, &ignored) : point;
	int64_t scale = unit_ns(text_trim(text_of(end)));

	if (!scale || (point == digits && end <= point + 1) || point - digits > 19 ||
	    (end != point && !*end) || __builtin_mul_overflow(whole, scale, ns))
		return false;
	for (const char *digit = point + 1; digit < end; digit++) {
		scale /= 10;
		*ns = add_saturating(*ns, (*digit - '0') * scale);
	}
	if (*string == '-')
		*ns = -*ns;
	return true;
}
