/* Settings as text, one by one: those of a command line, and those that a command proposes. */
#pragma once

#include "config/document.h"

/* In the order in which each name was first set. Setting it again replaces its value. */
typedef struct SettingList SettingList;

SettingList *setting_list_new(void);
void setting_list_free(SettingList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingList, setting_list_free)

/* `value` is written as in a configuration. `option`, such as "--set", is what an error in it will
 * be blamed on; it may be NULL, and is borrowed. */
void setting_list_set(SettingList *list, const char *option, const char *name, const char *value);

/* The same for any text, which is quoted. It does nothing if `text` is NULL. */
void setting_list_set_text(SettingList *list, const char *option, const char *name,
                           const char *text);

/* The arguments of --set, which may be NULL: each `NAME = VALUE`, where text needs no quotes. Fails
 * with FAULT_USAGE if one is not of that form. */
MUST_CHECK bool setting_list_set_arguments(SettingList *list, char *const *arguments,
                                           GError **error);

void setting_list_set_all(SettingList *list, const SettingList *from);

/* The value as it is written, or NULL. */
const char *setting_list_get(const SettingList *list, const char *name);

/* Appends a line for each, as it would stand in a feed. */
void setting_list_write(const SettingList *list, GString *out);

/* A configuration of one feed, with each setting in its place: `database` at the top, say. */
Document *setting_list_to_document(const SettingList *list, GError **error);

/* Appends text as a configuration has it: in quotes, and with no control character. */
void setting_append_text(GString *out, const char *text);
