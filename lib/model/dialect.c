#include "model/dialect.h"

const char *const FILE_TYPE_NAMES[] = {"", "text", "xlsx", "json", "xml", NULL};
const char *const DECIMAL_MARK_NAMES[] = {"", ".", ",", NULL};
const char *const DATE_ORDER_NAMES[] = {"", "dmy", "mdy", "ymd", NULL};
