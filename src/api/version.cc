#include "thimble/thimble.h"

const char* thimble_version() { return THIMBLE_VERSION; }
