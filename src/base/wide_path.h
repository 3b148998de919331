// Paths as Windows' wide calls take them. The narrow calls would read a path in the legacy code page.
#pragma once

#include "base/memory.h"

namespace thimble::os {

// From UTF-8, with a terminator. Only Windows has it.
Status widen_path(const char* path, Array<wchar_t>& wide);

}  // namespace thimble::os
