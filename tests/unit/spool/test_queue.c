#include "spool/queue.h"

#define ROUNDS 200
#define STEPS 300
#define WORKERS 3

/* Plays the folder and the workers. A delivery's number travels in its candidate's `stamp_usec`,
 * which the queue sets to the time of the event. */
typedef struct {
    Queue *queue;
    GRand *random;
    bool ordered;
    int64_t now;
    GPtrArray *batches[WORKERS];
    GHashTable *in_folder; /* the names that are there, unclaimed */
    int64_t last_done[4];  /* the latest delivery finished, by name in any case */
    unsigned delivered;
    unsigned finished;
} Play;

static const char *const NAMES[] = {"a", "A", "b", "B", "c", "d"};

static bool chance(const Play *play, int percent)
{
    return g_rand_int_range(play->random, 0, 100) < percent;
}

static void deliver(Play *play)
{
    const char *name = NAMES[g_rand_int_range(play->random, 0, G_N_ELEMENTS(NAMES))];
    if (!g_hash_table_add(play->in_folder, (char *)name))
        return;
    queue_notice(play->queue, name, FILE_RENAMED, play->now, 0);
    play->delivered++;
}

static void start_batch(Play *play, GPtrArray **batch)
{
    if (!queue_peek(play->queue, play->now))
        return;
    *batch = queue_take(play->queue, play->now, (size_t)g_rand_int_range(play->random, 1, 4));
    for (guint i = 0; i < (*batch)->len; i++) {
        Candidate *candidate = &((QueueEntry *)(*batch)->pdata[i])->candidate;
        if (candidate->claim)
            continue;
        g_assert_true(g_hash_table_remove(play->in_folder, candidate->name));
        candidate->claim = claim_new(-1, (uint64_t)play->now * 10 + i, candidate->name);
    }
}

static void finish(Play *play, QueueEntry *entry)
{
    int group = play->ordered ? 0 : g_ascii_tolower(entry->candidate.name[0]) - 'a';
    g_assert_cmpint(entry->candidate.stamp_usec, >, play->last_done[group]);
    play->last_done[group] = entry->candidate.stamp_usec;
    play->finished++;
    queue_remove(play->queue, entry);
}

/* As with the loader, nothing in a batch is committed after a file that was not. */
static void end_batch(Play *play, GPtrArray **batch)
{
    bool failed = false;
    for (guint i = 0; i < (*batch)->len; i++) {
        failed = failed || chance(play, 30);
        if (failed)
            queue_put_back(play->queue, (*batch)->pdata[i],
                           play->now + g_rand_int_range(play->random, 1, 20), true);
        else
            finish(play, (*batch)->pdata[i]);
    }
    g_clear_pointer(batch, g_ptr_array_unref);
}

static void play_round(guint32 seed, bool ordered)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GHashTable) in_folder = g_hash_table_new(g_str_hash, g_str_equal);
    Play play = {queue_new(ordered), random, ordered, .in_folder = in_folder};
    for (play.now = 1; play.now < STEPS || queue_length(play.queue) > 0; play.now++) {
        g_assert_cmpint(play.now, <, STEPS * 100);
        GPtrArray **batch = &play.batches[g_rand_int_range(random, 0, WORKERS)];
        if (play.now < STEPS && chance(&play, 40))
            deliver(&play);
        else if (*batch)
            end_batch(&play, batch);
        else
            start_batch(&play, batch);
    }
    g_assert_cmpuint(play.delivered, >, 0);
    g_assert_cmpuint(play.finished, ==, play.delivered);
    queue_free(play.queue);
}

static void test_every_file_ends_once_and_in_order_whatever_fails(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++)
        play_round(seed, seed % 2);
}

static void assert_batch(Queue *queue, const char *expected)
{
    g_autoptr(GPtrArray) batch = queue_take(queue, 1, 10);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < batch->len; i++)
        g_string_append(names, ((QueueEntry *)batch->pdata[i])->candidate.name);
    for (guint i = 0; i < batch->len; i++)
        queue_remove(queue, batch->pdata[i]);
    g_assert_cmpstr(names->str, ==, expected);
}

static void test_a_scan_orders_drops_and_sizes_batches(void)
{
    ListedFile files[] = {{(char *)"b", .size = 1},
                          {(char *)"c", .size = 1},
                          {(char *)"d", .size = BATCH_MAX_BYTES + 1},
                          {(char *)"e", .size = 1}};
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(ListedFile));
    g_array_append_vals(sightings, files, G_N_ELEMENTS(files));
    Queue *queue = queue_new(true);
    queue_notice(queue, "vanished", FILE_RENAMED, 1, 0);
    uint64_t mark = queue_mark(queue);
    queue_notice(queue, "a", FILE_RENAMED, 1, 0);
    queue_merge(queue, &(FolderListing){.files = sightings}, mark, false, 1);
    assert_batch(queue, "bc");
    assert_batch(queue, "d");
    assert_batch(queue, "ea");
    queue_free(queue);
}

static void test_suspects_go_last_and_alone_and_the_worst_last_of_all(void)
{
    Queue *queue = queue_new(false);
    const unsigned deaths[] = {3, 2, 1, 0};
    for (unsigned i = 0; i < G_N_ELEMENTS(deaths); i++) {
        Claim *claim = claim_new(-1, i, (char[]){(char)('a' + i), '\0'});
        claim->deaths = deaths[i];
        queue_add_claim(queue, claim, 1);
    }
    queue_notice(queue, "e", FILE_RENAMED, 1, 0);
    queue_notice(queue, "A", FILE_RENAMED, 1, 0);
    const char *const batches[] = {"c", "de", "b", "a", "A"};
    for (size_t i = 0; i < G_N_ELEMENTS(batches); i++)
        assert_batch(queue, batches[i]);
    queue_free(queue);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/queue/order", test_every_file_ends_once_and_in_order_whatever_fails);
    g_test_add_func("/queue/scan", test_a_scan_orders_drops_and_sizes_batches);
    g_test_add_func("/queue/suspects", test_suspects_go_last_and_alone_and_the_worst_last_of_all);
    return g_test_run();
}
