#include "ledger/outbox.h"

#include "db/arrays.h"
#include "ledger/sql.h"

static bool has_event(const Outcome *outcome, NotifyEvent event)
{
    switch (event) {
    case NOTIFY_LOADED:
        return outcome->status == STATUS_LOADED;
    case NOTIFY_DUPLICATE:
        return outcome->status == STATUS_DUPLICATE;
    case NOTIFY_CONFLICT:
        return outcome->status == STATUS_CONFLICT;
    case NOTIFY_FAILED:
        return outcome->status == STATUS_FAILED;
    case NOTIFY_REJECTS:
        return outcome->status == STATUS_LOADED && outcome->rows.rejected > 0;
    case NOTIFY_DRIFT:
        return outcome->drift != NULL;
    default:
        return false;
    }
}

static void add_event(Arrays *arrays, const Outcome *outcome, NotifyEvent event)
{
    g_autofree char *message =
        event == NOTIFY_DRIFT ? outcome_drift_summary(outcome) : outcome_summary(outcome);
    arrays_add_text(arrays, outcome->feed);
    arrays_add_int(arrays, outcome->id);
    arrays_add_text(arrays, NOTIFY_EVENT_NAMES[event]);
    arrays_add_text(arrays, message);
}

bool outbox_add(Db *db, const Feed *feed, const StatusRow *rows, size_t count, GError **error)
{
    if (!feed->notify)
        return true;
    g_autoptr(Arrays) arrays = arrays_new(db, 4);
    bool any = false;
    for (const StatusRow *row = rows; row < rows + count; row++) {
        for (NotifyEvent event = 0; NOTIFY_EVENT_NAMES[event]; event++) {
            if (!feed_notifies(feed, event) || !has_event(row->outcome, event))
                continue;
            add_event(arrays, row->outcome, event);
            any = true;
        }
    }
    return !any || rows_discard(db_query_often(db, SQL_OUTBOX_ADD, arrays_finish(arrays), error));
}

static void owed_event_clear(OwedEvent *event)
{
    g_free(event->name);
    g_free(event->message);
}

GArray *outbox_list(Db *db, const char *feed, int64_t limit, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_OUTBOX_LIST, PARAMS(feed, PARAM_INT(limit)), error);
    if (!rows)
        return NULL;
    GArray *events = g_array_new(FALSE, FALSE, sizeof(OwedEvent));
    g_array_set_clear_func(events, (GDestroyNotify)owed_event_clear);
    for (size_t row = 0; row < rows_count(rows); row++) {
        OwedEvent event = {rows_int(rows, row, "id"), rows_int(rows, row, "file_id"),
                           g_strdup(rows_text(rows, row, "event")),
                           g_strdup(rows_text(rows, row, "message"))};
        g_array_append_val(events, event);
    }
    return events;
}

bool outbox_record_attempt(Db *db, const OwedEvent *event, bool delivered, GError **error)
{
    const char *sql = delivered ? SQL_OUTBOX_DELETE : SQL_OUTBOX_POSTPONE;
    return rows_discard(db_query(db, sql, PARAMS(PARAM_INT(event->id)), error));
}
