#include "mapping/nested.h"

#include "format/json/scanner.h"
#include "format/xml/fragment.h"
#include "value/cursor.h"

#define TOKENS_AT_ONCE 64

void nested_buffers_clear(NestedBuffers *buffers)
{
    buffer_clear(&buffers->json);
    buffer_clear(&buffers->string);
    buffer_clear(&buffers->text);
}

static Field padded_field(Buffer *buffer, FieldKind kind)
{
    buffer_pad(buffer, TEXT_PADDING);
    return (Field){{buffer->data, buffer->length}, kind};
}

static Field refuse(const char *why)
{
    return (Field){text_of(why), FIELD_ERROR};
}

static Field read_as_json(Buffer *json, Field field)
{
    if (field.kind == FIELD_MARKUP)
        xml_fragment_write_json(field.text, json);
    else if (field.kind == FIELD_QUOTED)
        json_quote(field.text, json);
    else
        buffer_append(json, field.text.data, field.text.length);
    return padded_field(json, FIELD_NESTED);
}

static void append_element(Buffer *literal, Text text)
{
    buffer_append_string(literal, "\"");
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\')
            buffer_append_string(literal, "\\");
        buffer_append(literal, &text.data[i], 1);
    }
    buffer_append_string(literal, "\"");
}

/* Returns NULL, or why the token can be no part of an array literal. */
static const char *append_token(NestedBuffers *buffers, const Token *token)
{
    Buffer *literal = &buffers->text;
    if (token->type != TOKEN_CLOSE && literal->length && literal->data[literal->length - 1] != '{')
        buffer_append_string(literal, ",");
    const char *problem = NULL;
    switch (token->type) {
    case TOKEN_OBJECT:
        return "an array column takes only scalars: make it jsonb, or set `from` to a path inside";
    case TOKEN_ARRAY:
    case TOKEN_CLOSE:
        buffer_append_string(literal, token->type == TOKEN_ARRAY ? "{" : "}");
        return NULL;
    case TOKEN_STRING:
    case TOKEN_ESCAPED_STRING:
        buffers->string.length = 0;
        problem = json_unescape(token_string(token), &buffers->string);
        append_element(literal, (Text){buffers->string.data, buffers->string.length});
        return problem;
    default:
        buffer_append(literal, token->text.data, token->text.length);
        return NULL;
    }
}

/* Strings are read by the file's conventions, and numbers by none. */
static Field read_as_array(NestedBuffers *buffers, Field field)
{
    Buffer *json = &buffers->json;
    if (field.kind == FIELD_MARKUP) {
        xml_fragment_write_items(field.text, json);
    } else if (field.kind == FIELD_NESTED) {
        read_as_json(json, field);
    } else {
        buffer_append_string(json, "[");
        read_as_json(json, field);
        buffer_append_string(json, "]");
    }
    Text text = padded_field(json, FIELD_NESTED).text;
    JsonScanner scanner = {text.data, text.data + text.length, .final = true};
    bool has_numbers = false;
    do {
        Token tokens[TOKENS_AT_ONCE];
        size_t count = G_N_ELEMENTS(tokens);
        if (json_scan(&scanner, tokens, &count) != SCAN_DONE)
            return refuse("the value nests too deeply for an array");
        for (size_t i = 0; i < count; i++) {
            const char *problem = append_token(buffers, &tokens[i]);
            if (problem)
                return refuse(problem);
            has_numbers |= tokens[i].type == TOKEN_NUMBER;
        }
    } while (scanner.depth > 0);
    return padded_field(&buffers->text, has_numbers ? FIELD_NESTED : FIELD_QUOTED);
}

/* Text would hold anything, and so hide that a sender has changed a value into an object. */
static Field read_as_scalar(NestedBuffers *buffers, const Binding *binding, Field field)
{
    if (field.kind == FIELD_MARKUP && xml_fragment_write_text(field.text, &buffers->text))
        return (Field){blanks_trim(padded_field(&buffers->text, FIELD_QUOTED).text), FIELD_QUOTED};
    if (binding->spells_nested)
        return read_as_json(&buffers->json, field);
    if (field.kind == FIELD_MARKUP)
        return refuse("the element repeats or holds others: make the column an array, jsonb or "
                      "xml, or set `from` to a path inside");
    return binding->encoder->is_text ? refuse("the value is an object or an array: make the column "
                                              "jsonb or an array, or set `from` to a path inside")
                                     : field;
}

Field nested_read(NestedBuffers *buffers, const Binding *binding, Field field)
{
    const ValueType *type = binding->type;
    buffers->json.length = buffers->text.length = 0;
    if (field.kind == FIELD_ERROR || (type->oid == OID_XML && field.kind != FIELD_NESTED))
        return field;
    if (type->kind == TYPE_ARRAY)
        return read_as_array(buffers, field);
    if (binding_takes_json(binding))
        return read_as_json(&buffers->json, field);
    return read_as_scalar(buffers, binding, field);
}
