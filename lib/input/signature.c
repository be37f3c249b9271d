#include "input/signature.h"

#define MAGIC(bytes) .magic = {bytes, sizeof(bytes) - 1}

typedef struct {
    Text magic;
    size_t offset;
    Compression compression;
    const char *kind; /* of a file that cannot be read */
} Signature;

/* None may be something that a header or a row could begin with. */
static const Signature signatures[] = {
    {MAGIC("\x1f\x8b"), .compression = COMPRESSION_GZIP},
    {MAGIC("\x28\xb5\x2f\xfd"), .compression = COMPRESSION_ZSTD},
    {MAGIC("\x50\x2a\x4d\x18"), .compression = COMPRESSION_ZSTD},
    {MAGIC("1AY&SY"), .offset = 4, .compression = COMPRESSION_BZIP2},
    {MAGIC("\x17\x72\x45\x38\x50\x90"), .offset = 4, .compression = COMPRESSION_BZIP2},
    {MAGIC("\xfd\x37zXZ\0"), .compression = COMPRESSION_XZ},
    {MAGIC("PK\3\4"), .compression = COMPRESSION_ZIP},
    {MAGIC("PK\5\6"), .compression = COMPRESSION_ZIP},
    {MAGIC("\xd0\xcf\x11\xe0"),
     .kind = "an old Excel workbook (.xls), a workbook with a password or another Office document"},
    {MAGIC("%PDF-"), .kind = "a PDF document"},
    {MAGIC("PAR1\x15"), .kind = "a Parquet file"},
    {MAGIC("PAR1\0"), .kind = "a Parquet file"},
    {MAGIC("ARROW1\0"), .kind = "an Arrow file"},
    {MAGIC("Obj\1"), .kind = "an Avro file"},
    {MAGIC("SQLite format 3\0"), .kind = "an SQLite database"},
    {MAGIC("\0\1\0\0Standard "), .kind = "an Access database"},
    {MAGIC("PGDMP\1"), .kind = "a PostgreSQL dump"},
    {MAGIC("PGCOPY\n\xff"), .kind = "PostgreSQL's binary COPY data"},
    {MAGIC("7z\xbc\xaf"), .kind = "a 7-Zip archive"},
    {MAGIC("Rar!\x1a\x07"), .kind = "a RAR archive"},
    {MAGIC("\x04\x22\x4d\x18"), .kind = "an LZ4 archive"},
    {MAGIC("ustar\0"), .offset = 257, .kind = "a tar archive"},
    {MAGIC("ustar  \0"), .offset = 257, .kind = "a tar archive"},
    {MAGIC("\x89PNG"), .kind = "a PNG image"},
    {MAGIC("\xff\xd8\xff"), .kind = "a JPEG image"},
    {MAGIC("\177ELF"), .kind = "a program"},
    {MAGIC("{\\rtf1"), .kind = "an RTF document"},
};

static const Signature *find(Text head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        Text magic = signatures[i].magic;
        size_t offset = signatures[i].offset;
        if (head.length >= offset + magic.length && head.data[offset] == magic.data[0] &&
            text_equal((Text){head.data + offset, magic.length}, magic))
            return &signatures[i];
    }
    return NULL;
}

static bool refuse(const char *kind, GError **error)
{
    return error_fail(
        error, FAILURE_UNSUPPORTED_FORMAT,
        "the file is %s, which cannot be read: have it saved as CSV or .xlsx, or set `convert`",
        kind);
}

const char *compression_name(Compression compression)
{
    static const char *const names[] = {
        [COMPRESSION_GZIP] = "gzip", [COMPRESSION_ZSTD] = "zstd", [COMPRESSION_BZIP2] = "bzip2",
        [COMPRESSION_XZ] = "xz",     [COMPRESSION_ZIP] = "zip",
    };
    return names[compression];
}

Compression signature_compression(Text head)
{
    const Signature *signature = find(head);
    return signature ? signature->compression : COMPRESSION_NONE;
}

/* RFC 4880, section 4.2. The body of each packet that can come first begins with a small number,
 * which in text would be a control character. */
bool signature_is_openpgp_packet(Text head)
{
    const unsigned char *byte = (const unsigned char *)head.data;
    if (head.length < 8 || !(byte[0] & 0x80))
        return false;
    bool new_format = byte[0] & 0x40;
    unsigned tag = new_format ? byte[0] & 0x3f : (byte[0] >> 2) & 0xf;
    size_t new_length_bytes = byte[1] == 255 ? 5 : byte[1] >= 192 && byte[1] < 224 ? 2 : 1;
    unsigned first =
        byte[1 + (new_format ? new_length_bytes : (size_t[]){1, 2, 4, 0}[byte[0] & 3])];
    enum {
        SESSION_KEY = 1,
        ONE_PASS_SIGNATURE = 4,
        COMPRESSED = 8,
        MARKER = 10
    };
    if (tag == MARKER)
        return memcmp(byte + 1, "\3PGP", 4) == 0;
    return tag == COMPRESSED
               ? first >= 1 && first <= 3
               : tag >= SESSION_KEY && tag <= ONE_PASS_SIGNATURE && first >= 3 && first <= 6;
}

static bool begins_with(Text head, const char *start)
{
    return head.length >= strlen(start) && memcmp(head.data, start, strlen(start)) == 0;
}

bool signature_is_openpgp(Text head)
{
    return signature_is_openpgp_packet(head) || begins_with(head, ARMOUR_OF_MESSAGE) ||
           begins_with(head, ARMOUR_OF_SIGNED_TEXT);
}

bool signature_check_text(Text head, GError **error)
{
    if (signature_is_openpgp(head))
        return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                          "the file is a PGP-encrypted or signed message, not text: set "
                          "`decrypt_key` or `verify_key`");
    const Signature *signature = find(head);
    return !signature ||
           refuse(signature->kind ? signature->kind : "an archive or a workbook inside an archive",
                  error);
}

bool signature_check_zip(GPtrArray *paths, GError **error)
{
    static const struct {
        const char *member;
        const char *kind;
    } kinds[] = {
        {"xl/workbook.bin", "an Excel workbook (.xlsb)"},
        {"word/document.xml", "a Word document"},
        {"content.xml", "an OpenDocument workbook (.ods) or document"},
        {"Index/Document.iwa", "a Numbers workbook"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_ptr_array_find_with_equal_func(paths, kinds[i].member, g_str_equal, NULL))
            return refuse(kinds[i].kind, error);
    return true;
}
