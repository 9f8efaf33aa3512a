/* The time stamps that CI systems put before each line, as parts of a grammar. */
#pragma once

#define STAMP_CLOCK "\\d\\d:\\d\\d:\\d\\d"
#define STAMP_DATE_AND_CLOCK "\\d{4}-\\d\\d-\\d\\dT" STAMP_CLOCK

#define ACTIONS_STAMP STAMP_DATE_AND_CLOCK "\\.\\d{7}Z(?: |$)"
#define JENKINS_STAMP "(?:\\[" STAMP_DATE_AND_CLOCK "\\.\\d{3}Z]|" STAMP_CLOCK ")(?: |$)"
