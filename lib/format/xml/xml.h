/* XML: records are elements, and their fields are attributes and the elements inside them. */
#pragma once

#include "format/format.h"

extern const Format FORMAT_XML;
