#include "write/keyset.h"

#define TUPLE_HEADER 2
#define ALIGNMENT 8
#define FIRST_SLOTS 256
#define LOOK_AHEAD 16 /* rows whose memory is fetched before they are needed */

typedef struct {
    Place place;
    uint32_t length;
    uint32_t state;
    char tuple[];
} KeyedRow;

struct KeySet {
    size_t key_count;
    size_t compared_count;
    bool last_wins;
    RowCounts *counts;
    uint64_t seed;

    Buffer arena;    /* of KeyedRow */
    size_t count;    /* of distinct keys */
    uint64_t *slots; /* a key's hash above its row's offset; 0 when free */
    size_t slot_mask;
    uint64_t *order; /* once sorted: a rank above a row's offset */
    size_t order_count;
};

KeySet *keyset_new(const Plan *plan, bool last_wins, RowCounts *counts)
{
    KeySet set = {
        .key_count = plan->key_count,
        .compared_count = plan->compared_count,
        .last_wins = last_wins,
        .counts = counts,
        .seed = (uint64_t)g_random_int() << 32 | g_random_int(),
        .slots = g_new0(uint64_t, FIRST_SLOTS),
        .slot_mask = FIRST_SLOTS - 1,
    };
    return g_memdup2(&set, sizeof set);
}

void keyset_free(KeySet *set)
{
    buffer_clear(&set->arena);
    g_free(set->slots);
    g_free(set->order);
    g_free(set);
}

size_t keyset_count(const KeySet *set)
{
    return set->count;
}

static bool is_crowded(const KeySet *set, size_t more_rows)
{
    return (set->count + more_rows) * 3 > set->slot_mask * 2;
}

size_t keyset_bytes(const KeySet *set, size_t more_rows)
{
    /* Doubling the slots holds old and new together. Sorting needs two words a row instead. */
    size_t slots = (set->slot_mask + 1) * (is_crowded(set, more_rows) ? 3 : 1);
    return set->arena.length + MAX(slots, 2 * set->count) * sizeof *set->slots;
}

/* An offset counts units of ALIGNMENT from 1. */
static KeyedRow *row_at(const KeySet *set, uint64_t tagged_offset)
{
    return (KeyedRow *)(void *)(set->arena.data +
                                ((size_t)(uint32_t)tagged_offset - 1) * ALIGNMENT);
}

static size_t row_units(size_t tuple_length)
{
    return (sizeof(KeyedRow) + tuple_length + ALIGNMENT - 1) / ALIGNMENT;
}

static uint64_t big_endian(const char *bytes, size_t length)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}

/* The first `count` fields of a tuple, with their lengths. */
static Text fields(const char *tuple, size_t count)
{
    const char *end = tuple + TUPLE_HEADER;
    for (size_t i = 0; i < count; i++) {
        uint32_t length = 0;
        memcpy(&length, end, sizeof length);
        end += sizeof length + (length == UINT32_MAX ? 0 : be32toh(length));
    }
    return (Text){tuple + TUPLE_HEADER, (size_t)(end - tuple) - TUPLE_HEADER};
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
}

static uint32_t hash_key(const KeySet *set, Text key)
{
    uint64_t hash = set->seed;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= key.length; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = mix(hash, word);
    }
    return (uint32_t)(mix(hash, big_endian(key.data + at, key.length - at)) >> 32);
}

/* The slot that has this key, or the free one where it belongs. */
static uint64_t *find(const KeySet *set, Text key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint64_t *slot = &set->slots[at & set->slot_mask];
        if (!*slot || (*slot >> 32 == hash &&
                       text_equal(fields(row_at(set, *slot)->tuple, set->key_count), key)))
            return slot;
    }
}

static void double_slots(KeySet *set)
{
    g_autofree uint64_t *old = set->slots;
    size_t old_count = set->slot_mask + 1;
    set->slots = g_new0(uint64_t, 2 * old_count);
    set->slot_mask = 2 * old_count - 1;
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i])
            continue;
        size_t at = old[i] >> 32;
        while (set->slots[at & set->slot_mask])
            at++;
        set->slots[at & set->slot_mask] = old[i];
    }
}

static void count_duplicate(const KeySet *set, const char *tuple, const KeyedRow *other,
                            Place place)
{
    set->counts->duplicate++;
    if (!set->last_wins &&
        !text_equal(fields(tuple, set->compared_count), fields(other->tuple, set->compared_count)))
        row_counts_add_differing(set->counts, 1, place);
}

static void add(KeySet *set, Text tuple, Place place, uint32_t hash)
{
    uint64_t *slot = find(set, fields(tuple.data, set->key_count), hash);
    if (*slot) {
        count_duplicate(set, tuple.data, row_at(set, *slot), place);
        if (!set->last_wins)
            return;
        row_at(set, *slot)->state = KEY_DROPPED;
    } else {
        set->count++;
    }

    size_t size = row_units(tuple.length) * ALIGNMENT;
    KeyedRow *keyed = (KeyedRow *)(void *)buffer_reserve(&set->arena, size);
    *keyed = (KeyedRow){place, (uint32_t)tuple.length, KEY_UNSEEN};
    memcpy(keyed->tuple, tuple.data, tuple.length);
    *slot = (uint64_t)hash << 32 | (set->arena.length / ALIGNMENT + 1);
    set->arena.length += size;
}

void keyset_add(KeySet *set, const Chunk *chunk)
{
    while (is_crowded(set, chunk->count))
        double_slots(set);

    g_autofree uint32_t *hashes = g_new(uint32_t, chunk->count);
    for (size_t row = 0; row < chunk->count; row++) {
        hashes[row] = hash_key(set, fields(chunk_tuples(chunk, row, row + 1).data, set->key_count));
        __builtin_prefetch(&set->slots[hashes[row] & set->slot_mask]);
    }
    for (size_t row = 0; row < chunk->count; row++) {
        uint32_t coming = hashes[MIN(row + LOOK_AHEAD, chunk->count - 1)];
        uint64_t slot = set->slots[coming & set->slot_mask];
        if (slot && slot >> 32 == coming)
            __builtin_prefetch(row_at(set, slot)->tuple);
        add(set, chunk_tuples(chunk, row, row + 1), chunk_row(chunk, row)->place, hashes[row]);
    }
}

/* The next offset after `offset`, starting from 0, whose row is not dropped; 0 at the end. */
static uint32_t next_offset(const KeySet *set, size_t offset)
{
    do
        offset += offset ? row_units(row_at(set, offset)->length) : 1;
    while (offset <= set->arena.length / ALIGNMENT && row_at(set, offset)->state == KEY_DROPPED);
    return offset <= set->arena.length / ALIGNMENT ? (uint32_t)offset : 0;
}

void keyset_range(const KeySet *set, int64_t range[static 2])
{
    range[0] = INT64_MAX;
    range[1] = INT64_MIN;
    for (uint32_t offset = 0; (offset = next_offset(set, offset));) {
        Text field = fields(row_at(set, offset)->tuple, 1);
        size_t spare_bits = 64 - 8 * (field.length - 4);
        int64_t value = (int64_t)(big_endian(field.data + 4, field.length - 4) << spare_bits);
        range[0] = MIN(range[0], value >> spare_bits);
        range[1] = MAX(range[1], value >> spare_bits);
    }
}

void keyset_match(KeySet *set, Text tuple, bool with_values)
{
    Text key = fields(tuple.data, set->key_count);
    uint64_t slot = *find(set, key, hash_key(set, key));
    if (!slot || row_at(set, slot)->state != KEY_UNSEEN)
        return;

    KeyedRow *keyed = row_at(set, slot);
    keyed->state = with_values ? KEY_DROPPED : KEY_STORED;
    if (with_values)
        count_duplicate(set, tuple.data, keyed, keyed->place);
}

/* How many bytes all the keys begin with. */
static size_t common_prefix(const KeySet *set)
{
    Text first = fields(row_at(set, 1)->tuple, set->key_count);
    for (uint32_t offset = 0; (offset = next_offset(set, offset));) {
        const char *key = row_at(set, offset)->tuple + TUPLE_HEADER;
        size_t same = 0;
        while (same < first.length && key[same] == first.data[same])
            same++;
        first.length = same;
    }
    return first.length;
}

static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift)
{
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift & 255) + 1]++;
    for (size_t digit = 1; digit < 256; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & 255]++] = from[i];
}

/* A stable radix sort by the upper 32 bits. */
static void sort_by_high_half(uint64_t *values, size_t count)
{
    g_autofree uint64_t *spare = g_new0(uint64_t, count);
    for (unsigned shift = 32; shift < 64; shift += 16) {
        distribute(values, spare, count, shift);
        distribute(spare, values, count, shift + 8);
    }
}

/* The order only makes the server's index inserts cheap, so the first four bytes in which keys
 * differ are enough. */
void keyset_sort(KeySet *set)
{
    g_clear_pointer(&set->slots, g_free);
    if (set->count == 0)
        return;

    size_t skip = TUPLE_HEADER + common_prefix(set);
    set->order = g_new(uint64_t, set->count);
    for (uint32_t offset = 0; (offset = next_offset(set, offset));) {
        const KeyedRow *keyed = row_at(set, offset);
        size_t length = MIN(4, TUPLE_HEADER + fields(keyed->tuple, set->key_count).length - skip);
        uint64_t rank = big_endian(keyed->tuple + skip, length) << 8 * (4 - length);
        set->order[set->order_count++] = rank << 32 | offset;
    }
    sort_by_high_half(set->order, set->order_count);
}

bool keyset_take(const KeySet *set, unsigned states, size_t *cursor, Chunk *chunk)
{
    chunk_empty(chunk);
    for (; *cursor < set->order_count && chunk->tuples.length < CHUNK_BYTES; ++*cursor) {
        const KeyedRow *coming =
            row_at(set, set->order[MIN(*cursor + LOOK_AHEAD, set->order_count - 1)]);
        __builtin_prefetch(coming);
        __builtin_prefetch(coming->tuple + 48);

        const KeyedRow *keyed = row_at(set, set->order[*cursor]);
        if (states & 1U << keyed->state) {
            chunk_add(chunk, chunk->tuples.length, 0, keyed->place);
            buffer_append(&chunk->tuples, keyed->tuple, keyed->length);
        }
    }
    return chunk->count > 0;
}
