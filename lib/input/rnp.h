/* librnp, loaded when a feed first needs it: linked in, it and Botan would slow every start. */
#pragma once

#include "base/error.h"

#include <rnp/rnp.h>
#include <rnp/rnp_err.h>

#define RNP_FUNCTIONS(X)                                                                           \
    X(buffer_destroy)                                                                              \
    X(ffi_create)                                                                                  \
    X(ffi_destroy)                                                                                 \
    X(identifier_iterator_create)                                                                  \
    X(identifier_iterator_destroy)                                                                 \
    X(identifier_iterator_next)                                                                    \
    X(import_keys)                                                                                 \
    X(input_destroy)                                                                               \
    X(input_from_callback)                                                                         \
    X(input_from_memory)                                                                           \
    X(key_allows_usage)                                                                            \
    X(key_get_fprint)                                                                              \
    X(key_handle_destroy)                                                                          \
    X(key_have_secret)                                                                             \
    X(key_is_locked)                                                                               \
    X(key_unlock)                                                                                  \
    X(locate_key)                                                                                  \
    X(op_encrypt_add_recipient)                                                                    \
    X(op_encrypt_create)                                                                           \
    X(op_encrypt_destroy)                                                                          \
    X(op_encrypt_execute)                                                                          \
    X(op_verify_create)                                                                            \
    X(op_verify_destroy)                                                                           \
    X(op_verify_execute)                                                                           \
    X(op_verify_get_protection_info)                                                               \
    X(op_verify_get_signature_at)                                                                  \
    X(op_verify_get_signature_count)                                                               \
    X(op_verify_signature_get_key)                                                                 \
    X(op_verify_signature_get_status)                                                              \
    X(output_destroy)                                                                              \
    X(output_to_callback)                                                                          \
    X(result_to_string)

/* rnp.NAME is librnp's rnp_NAME. */
typedef struct {
#define RNP_MEMBER(name) __typeof__(rnp_##name) *(name);
    RNP_FUNCTIONS(RNP_MEMBER)
#undef RNP_MEMBER
} Rnp;

extern Rnp rnp;

/* Fills `rnp`, as library_load does. */
MUST_CHECK bool rnp_library_load(GError **error);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rnp_identifier_iterator_t, rnp.identifier_iterator_destroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rnp_input_t, rnp.input_destroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rnp_key_handle_t, rnp.key_handle_destroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rnp_op_encrypt_t, rnp.op_encrypt_destroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rnp_op_verify_t, rnp.op_verify_destroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rnp_output_t, rnp.output_destroy, NULL)

/* A string that librnp returns. */
typedef char *RnpString;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(RnpString, rnp.buffer_destroy, NULL)
