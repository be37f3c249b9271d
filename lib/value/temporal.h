/* The encoders of date, time, timestamp and timestamptz. */
#pragma once

#include "value/encoder.h"

typedef enum {
    TEMPORAL_DATE,
    TEMPORAL_TIME,
    TEMPORAL_TIMESTAMP,
    TEMPORAL_TIMESTAMPTZ,
} Temporal;

/* Returns NULL with FAULT_SETUP if the settings' `format` does not fit. */
Encoder *temporal_encoder_new(Temporal kind, int32_t typmod, const ColumnSettings *settings,
                              GError **error);

/* For an encoder of timestamptz: the local time that `text` spells, in microseconds from 2000, or
 * NO_TIME if it spells none or has an offset. `repeats` says whether the clocks repeated it. */
int64_t temporal_read_local(Encoder *encoder, Text text, bool *repeats);
