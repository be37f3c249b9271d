/* inet, cidr, macaddr and macaddr8. An address is its family, the length of its prefix, whether it
 * is a cidr, its number of bytes, and those bytes. */
#include "value/constructors.h"
#include "value/cursor.h"

#include <arpa/inet.h>

#define FAMILY_IPV4 2
#define FAMILY_IPV6 3
#define HEADER_BYTES 4
#define NO_PREFIX (-1)

typedef struct {
    uint8_t bytes[16];
    int length;
    int prefix; /* in bits, or NO_PREFIX */
} Address;

static bool take_up_to(Cursor *cursor, int largest, int *value)
{
    size_t count = cursor_count_digits(cursor);
    if (count == 0 || count > 3)
        return false;
    *value = cursor_take_number(cursor, count);
    return *value <= largest;
}

static bool take_prefix(Cursor *cursor, Address *address)
{
    address->prefix = NO_PREFIX;
    return (!cursor_take(cursor, '/') ||
            take_up_to(cursor, 8 * address->length, &address->prefix)) &&
           cursor_done(cursor);
}

/* A network written without a prefix has that of its class, or all the octets that are written. */
static int classful_prefix(uint8_t first, int octets)
{
    if (first == 224 && octets == 1)
        return 4;
    int of_class = first >= 240 ? 32 : first >= 224 ? 8 : first >= 192 ? 24 : first >= 128 ? 16 : 8;
    return MAX(of_class, 8 * octets);
}

/* Octets may be left out at the end: 10.1/16. */
static bool read_ipv4(Cursor cursor, bool is_cidr, Address *address)
{
    *address = (Address){.length = 4};
    int octets = 0;
    do {
        int octet = 0;
        if (!take_up_to(&cursor, UINT8_MAX, &octet))
            return false;
        address->bytes[octets++] = (uint8_t)octet;
    } while (octets < address->length && cursor_take(&cursor, '.'));
    if (!take_prefix(&cursor, address))
        return false;
    if (address->prefix == NO_PREFIX)
        address->prefix = is_cidr ? classful_prefix(address->bytes[0], octets) : 32;
    return is_cidr || address->prefix / 8 <= octets;
}

static bool read_ipv6(Cursor cursor, Address *address)
{
    char terminated[INET6_ADDRSTRLEN];
    const char *slash = memchr(cursor.at, '/', cursor_left(&cursor));
    size_t length = (size_t)((slash ? slash : cursor.end) - cursor.at);
    if (length >= sizeof terminated)
        return false;
    *(char *)mempcpy(terminated, cursor.at, length) = '\0';
    cursor.at += length;
    address->length = 16;
    if (inet_pton(AF_INET6, terminated, address->bytes) != 1 || !take_prefix(&cursor, address))
        return false;
    if (address->prefix == NO_PREFIX)
        address->prefix = 128;
    return true;
}

static bool has_host_bits(const Address *address)
{
    for (int byte = address->prefix / 8; byte < address->length; byte++)
        if (address->bytes[byte] & 0xff >> MAX(address->prefix - 8 * byte, 0))
            return true;
    return false;
}

static EncodeResult encode_address(Encoder *encoder, Text text, bool is_cidr, Buffer *out)
{
    Cursor cursor = cursor_of(blanks_trim(text));
    Address address;
    if (!read_ipv4(cursor, is_cidr, &address) && !read_ipv6(cursor, &address))
        return encoder_refuse(encoder, "is not an IP address");
    if (is_cidr && has_host_bits(&address))
        return encoder_refuse(encoder, "is not a network: it has bits set after its prefix");
    const uint8_t header[HEADER_BYTES] = {address.length == 4 ? FAMILY_IPV4 : FAMILY_IPV6,
                                          (uint8_t)address.prefix, is_cidr,
                                          (uint8_t)address.length};
    char *value = datum_begin(out, sizeof header + sizeof address.bytes);
    memcpy(mempcpy(value, header, sizeof header), address.bytes, sizeof address.bytes);
    return datum_end(out, sizeof header + (size_t)address.length);
}

static EncodeResult encode_inet(Encoder *encoder, Text text, Buffer *out)
{
    return encode_address(encoder, text, false, out);
}

static EncodeResult encode_cidr(Encoder *encoder, Text text, Buffer *out)
{
    return encode_address(encoder, text, true, out);
}

/* Reads groups of hexadecimal digits with one kind of mark between them. A group is whole bytes,
 * or one digit for a byte. Returns how many bytes there are, up to 8, or 0. */
static size_t read_mac(Text text, uint64_t *value)
{
    Cursor cursor = cursor_of(blanks_trim(text));
    size_t bytes = 0;
    char mark = '\0';
    for (*value = 0;; cursor.at++) {
        uint64_t group = 0;
        size_t digits = 0;
        for (; g_ascii_isxdigit(cursor_peek(&cursor, 0)); cursor.at++, digits++)
            group = group << 4 | (uint64_t)((*cursor.at & 0xf) + 9 * (*cursor.at >> 6));
        digits += digits == 1;
        bytes += digits / 2;
        if (digits == 0 || digits % 2 || bytes > sizeof *value)
            return 0;
        *value = *value << (2 * digits) << (2 * digits) | group;
        if (cursor_done(&cursor))
            return bytes;
        if (mark ? *cursor.at != mark : !strchr(":-.", *cursor.at))
            return 0;
        mark = *cursor.at;
    }
}

static EncodeResult encode_macaddr(Encoder *encoder, Text text, Buffer *out)
{
    uint64_t value = 0;
    if (read_mac(text, &value) != 6)
        return encoder_refuse(encoder, "is not a MAC address of 6 bytes");
    return datum_put_integer(out, value, 6);
}

static EncodeResult encode_macaddr8(Encoder *encoder, Text text, Buffer *out)
{
    uint64_t value = 0;
    size_t bytes = read_mac(text, &value);
    if (bytes == 6)
        value = value >> 24 << 40 | UINT64_C(0xfffe) << 24 | (value & 0xffffff);
    else if (bytes != 8)
        return encoder_refuse(encoder, "is not a MAC address of 6 or 8 bytes");
    return datum_put_integer(out, value, sizeof value);
}

static Encoder *network_encoder_new(EncodeFunction *encode)
{
    Encoder base = {.encode = encode, .canonical = true, .exact = true};
    return encoder_allocate(sizeof base, &base);
}

Encoder *inet_encoder_new(bool is_cidr)
{
    return network_encoder_new(is_cidr ? encode_cidr : encode_inet);
}

Encoder *macaddr_encoder_new(size_t bytes)
{
    return network_encoder_new(bytes == 6 ? encode_macaddr : encode_macaddr8);
}
