#include "study/scan/scan_record.h"

#include "base/file.h"
#include "base/utf8.h"
#include "study/scan/built_in.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_FORMAT = 1 };

static const tw_column file_columns[] = {
    TW_TEXT_COLUMN("shard", TW_KEY), TW_COUNT_COLUMN("cases", TW_VALUE),
    TW_COUNT_COLUMN("bytes", TW_VOLATILE), TW_TEXT_COLUMN("file", TW_VOLATILE)};
static const tw_schema file_table = {"file", file_columns, TW_COUNT(file_columns), false};

uint64_t tw_shard_first(uint64_t cases, uint64_t number, uint64_t count)
{
    assert(number >= 1 && number <= count + 1);
    return cases * (number - 1) / count;
}

static uint64_t shard_cases(const tw_scan_record *record)
{
    if (record->is_uneven)
        return record->cases_done;
    return tw_shard_first(record->cases, record->shard.number + 1, record->shard.count) -
           tw_shard_first(record->cases, record->shard.number, record->shard.count);
}

/* JSON must be UTF-8, and a file's name or an argument need not be. */
static json_t *text_value(const char *text)
{
    tw_arena arena = {0};
    const char *sanitized = tw_utf8_sanitized(&arena, text);
    json_t *value = sanitized ? json_string(sanitized) : NULL;
    tw_arena_free(&arena);
    return value;
}

static tw_status add_input(json_t *inputs, const char *path, tw_digest digest, tw_error *error)
{
    json_t *input =
        json_pack("{s:o, s:s}", "path", text_value(path), "sha256", tw_digest_read(digest).text);
    return json_array_append_new(inputs, input) == 0 ? TW_OK : tw_fail_memory(error);
}

static tw_status add_inputs(const tw_scan *scan, json_t *inputs, tw_error *error)
{
    const char *path;
    for (size_t i = 0; (path = tw_run_input(scan->run, i)); i++) {
        tw_digest digest = tw_digest_start();
        TW_TRY(tw_digest_file(&digest, path, UINT64_MAX, error));
        TW_TRY(add_input(inputs, path, digest, error));
    }
    return TW_OK;
}

tw_status tw_scan_record_start(const tw_scan *scan, tw_words arguments, tw_shard shard,
                               tw_scan_record *record, tw_error *error)
{
    *record = (tw_scan_record){.cases = scan->cases, .shard = shard};
    bool is_bundled =
        !strchr(scan->base.scene->name, '/') && !tw_file_exists(scan->base.scene->name);
    record->origin = json_pack("{s:s, s:o, s:b, s:[], s:[], s:[], s:I}", "thruwall", TW_VERSION,
                               "scene", text_value(scan->base.scene->name), "bundled", is_bundled,
                               "arguments", "inputs", "varied", "cases", (json_int_t)scan->cases);
    int failures = !record->origin;
    for (size_t i = 0; i < arguments.count; i++)
        failures |= json_array_append_new(json_object_get(record->origin, "arguments"),
                                          text_value(arguments.items[i]));
    for (size_t i = 0; i < scan->request.varied.count; i++)
        failures |= json_array_append_new(json_object_get(record->origin, "varied"),
                                          text_value(scan->varied[i].key));
    if (failures)
        return tw_fail_memory(error);
    TW_TRY(tw_built_in_record(record->origin, is_bundled ? scan->base.scene->name : NULL, error));
    return add_inputs(scan, json_object_get(record->origin, "inputs"), error);
}

/* Returns false if a field is missing or out of range. */
static bool unpack(json_t *root, tw_scan_record *record)
{
    json_int_t cases, number, count, done, bytes;
    json_t *effects;
    const char *sha256;
    if (json_unpack(root, "{s:O, s:[II], s:I, s:I, s:s, s:o}", "origin", &record->origin, "shard",
                    &number, &count, "cases_done", &done, "bytes", &bytes, "sha256", &sha256,
                    "effects", &effects) != 0 ||
        json_unpack(record->origin, "{s:I}", "cases", &cases) != 0)
        return false;
    *record = (tw_scan_record){record->origin, cases, {number, count}, done, .bytes = bytes};
    record->is_uneven = json_is_true(json_object_get(root, "uneven"));
    snprintf(record->sha256.text, sizeof record->sha256.text, "%s", sha256);
    for (size_t i = 0; i < json_array_size(effects) && i < TW_MAX_VARIED; i++) {
        const char *hex = json_string_value(json_array_get(effects, i));
        record->effects.sums[i] = hex ? strtoull(hex, NULL, 16) : 1;
    }
    if (cases < 1 || cases > TW_MAX_SCAN_CASES || number < 1 || number > count ||
        count > TW_MAX_SCAN_CASES)
        return false;
    return bytes >= 0 && record->cases_done <= shard_cases(record);
}

tw_status tw_scan_record_read(const char *path, tw_scan_record *record, tw_error *error)
{
    json_error_t cause;
    json_t *root = json_load_file(path, JSON_REJECT_DUPLICATES, &cause);
    if (!root)
        return tw_fail(error, "%s: cannot read this record of a scan: %s", path, cause.text);
    json_int_t format = json_integer_value(json_object_get(root, "thruwall-scan"));
    bool is_valid = format == RECORD_FORMAT && unpack(root, record);
    json_decref(root);
    if (format > RECORD_FORMAT)
        return tw_fail(error, "%s: this record is in a later format; install a newer thruwall",
                       path);
    return is_valid
               ? TW_OK
               : tw_fail(error, "%s: this is not the record of a scan, or it is damaged", path);
}

void tw_scan_record_free(tw_scan_record *record)
{
    json_decref(record->origin);
    record->origin = NULL;
}

tw_status tw_scan_record_write(const tw_scan_record *record, tw_outfile *out, tw_error *error)
{
    json_t *root =
        json_pack("{s:i, s:O, s:[II], s:I, s:I, s:s, s:[]}", "thruwall-scan", RECORD_FORMAT,
                  "origin", record->origin, "shard", (json_int_t)record->shard.number,
                  (json_int_t)record->shard.count, "cases_done", (json_int_t)record->cases_done,
                  "bytes", (json_int_t)record->bytes, "sha256", record->sha256.text, "effects");
    int failures = !root;
    if (record->is_uneven)
        failures |= json_object_set_new(root, "uneven", json_true());
    for (size_t i = 0;
         i < json_array_size(json_object_get(record->origin, "varied")) && i < TW_MAX_VARIED; i++)
        failures |= json_array_append_new(json_object_get(root, "effects"),
                                          json_sprintf("%016" PRIx64, record->effects.sums[i]));
    char *text = failures ? NULL : json_dumps(root, JSON_INDENT(2));
    tw_status status = text ? TW_OK : tw_fail_memory(error);
    if (text)
        fprintf(tw_outfile_stream(out), "%s\n", text);
    free(text);
    json_decref(root);
    return status;
}

bool tw_scan_record_is_finished(const tw_scan_record *record)
{
    return record->cases_done == shard_cases(record);
}

static bool differ(const json_t *a, const json_t *b, const char *key)
{
    return !json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* The inputs that are files: the first release listed all that it had built in before them. */
static size_t file_count(const json_t *origin)
{
    return json_array_size(json_object_get(origin, "inputs")) - tw_is_of_first_release(origin);
}

static const json_t *file_at(const json_t *origin, size_t index)
{
    return json_array_get(json_object_get(origin, "inputs"),
                          index + tw_is_of_first_release(origin));
}

tw_status tw_scan_records_match(const tw_scan_record *ours, const tw_scan_record *theirs,
                                tw_error *error)
{
    const json_t *a = ours->origin, *b = theirs->origin;
    if (differ(a, b, "thruwall") && tw_is_of_first_release(a) == tw_is_of_first_release(b))
        return tw_fail(error, "it was made by another version of thruwall");
    if (differ(a, b, "bundled") ||
        (json_is_true(json_object_get(a, "bundled")) && differ(a, b, "scene")))
        return tw_fail(error, "it is of another scene");
    if (differ(a, b, "arguments"))
        return tw_fail(error, "it was made with other arguments");
    TW_TRY(tw_built_in_match(a, b, error));
    for (size_t i = 0; i < file_count(a); i++) {
        const char *path = json_string_value(json_object_get(file_at(a, i), "path"));
        if (differ(file_at(a, i), file_at(b, i), "sha256"))
            return tw_fail(error, "its input %s has changed", path ? path : "?");
    }
    if (file_count(a) != file_count(b) || ours->cases != theirs->cases)
        return tw_fail(error, "it was made from other inputs");
    return TW_OK;
}

tw_status tw_scan_record_join(tw_scan_record *ours, const tw_scan_record *theirs, tw_run *run,
                              tw_error *error)
{
    if (tw_is_of_first_release(ours->origin) == tw_is_of_first_release(theirs->origin) &&
        !json_object_get(theirs->origin, "mixes_versions"))
        return TW_OK;
    tw_warn(run, "this table joins rows of release " TW_FIRST_RELEASE " to a later version's; if "
                 "one of the corrected results in the manual's page on upgrading concerns this "
                 "scene, scan it afresh");
    return json_object_set_new(ours->origin, "mixes_versions", json_true()) == 0
               ? TW_OK
               : tw_fail_memory(error);
}

void tw_scan_record_report(const tw_scan_record *record, const char *path, tw_run *run,
                           tw_sink *sink)
{
    const json_t *varied = json_object_get(record->origin, "varied");
    for (size_t i = 0; record->shard.count == 1 && i < json_array_size(varied) && i < TW_MAX_VARIED;
         i++)
        if (record->effects.sums[i] == 0 && json_is_string(json_array_get(varied, i)))
            tw_warn_of_no_effect(run, json_string_value(json_array_get(varied, i)));
    char shard[48];
    snprintf(shard, sizeof shard, "%" PRIu64 "/%" PRIu64, record->shard.number,
             record->shard.count);
    tw_sink_table(sink, &file_table);
    TW_ROW(sink, tw_text(shard), tw_number((double)record->cases_done),
           tw_number((double)record->bytes), tw_text(path));
}
