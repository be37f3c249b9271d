/* Durations as the configuration spells them, such as "2s" and "1h 30m". */
#pragma once

/* In microseconds; negative if `text` is not one. */
double duration_read(const char *text);
