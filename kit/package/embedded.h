/* The models that `thimble tailor --embed` put inside the library. */
#ifndef THIMBLE_EMBEDDED_H
#define THIMBLE_EMBEDDED_H

#include "thimble.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of models/NAME.thimble, for thimble_model_open_memory; NULL if the library holds no such model. */
THIMBLE_API const void* thimble_embedded_model(const char* name, size_t* bytes);

#ifdef __cplusplus
}
#endif

#endif
