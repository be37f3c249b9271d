/* Excel's workbooks, .xlsx and .xlsm. */
#pragma once

#include "format/format.h"

extern const Format FORMAT_XLSX;
