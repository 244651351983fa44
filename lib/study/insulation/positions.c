#include "study/insulation/positions.h"

#include "base/file.h"
#include "base/text.h"
#include "io/audio.h"
#include "io/table/band_file.h"
#include "measure/calibrator.h"
#include "measure/measure.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const tw_position_role_names[] = {"source room", "receiving room", "background", "t60"};

tw_positions tw_positions_none(int channel)
{
    return (tw_positions){.channel = channel, .calibration_db = NAN};
}

void tw_positions_free(tw_positions *positions)
{
    free(positions->list.items);
    tw_arena_free(&positions->arena);
}

size_t tw_positions_count(const tw_positions *positions, tw_position_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < positions->list.count; i++)
        count += positions->list.items[i].role == role;
    return count;
}

static tw_status keep(tw_positions *positions, const tw_position *position, tw_error *error)
{
    return TW_ARRAY_PUSH(&positions->list, *position) ? TW_OK : tw_fail_memory(error);
}

/* ---- Tables from a meter or a spreadsheet ---- */

/* Ours: a level beyond this is a mistake of unit or of column. */
#define MAX_LEVEL_DB 200.0

/* Ours: so is a reverberation time beyond these. */
#define UNUSUAL_T60_S 10.0
#define MIN_T60_S 0.01
#define MAX_T60_S 30.0

/* Refuses what can be no level, or for TW_OF_T60 no reverberation time. */
static tw_status check_value(tw_position_role role, double value, tw_error *error)
{
    if (role == TW_OF_T60 && (value < MIN_T60_S || value > MAX_T60_S))
        return tw_fail(error, "%g is no reverberation time; give seconds, from %g to %g", value,
                       MIN_T60_S, MAX_T60_S);
    if (fabs(value) > MAX_LEVEL_DB)
        return tw_fail(error, "%g is no sound level; give dB, from %g to %g", value, -MAX_LEVEL_DB,
                       MAX_LEVEL_DB);
    return TW_OK;
}

static tw_status read_row(const tw_band_row *row, tw_position *position, tw_run *run,
                          tw_error *error)
{
    bool in_octaves = tw_band_values_bands(&row->values).kind == TW_BANDS_OCTAVE;
    if (in_octaves && position->role != TW_OF_T60)
        return tw_fail(error, "its levels are in octaves; give them in thirds");
    if (in_octaves)
        tw_warn(run, "%s: reverberation times are in octaves, so each third takes its octave's",
                position->path);

    for (int third = 0; third < TW_THIRDS; third++) {
        tw_bands octaves = tw_bands_all(TW_BANDS_OCTAVE);
        int middle = tw_band_middle_third(octaves, tw_band_holding(octaves, third));
        int from = in_octaves && abs(middle - third) <= 1 ? middle : third;
        position->value[third] = row->values.given[from] ? row->values.value[from] : NAN;
        position->is_bound[third] = row->limit[from];
        if (row->values.given[from] &&
            check_value(position->role, position->value[third], error) != TW_OK) {
            tw_error_prefix(error, "at %g Hz, ", tw_third_nominal_hz(from));
            return TW_BAD_INPUT;
        }
    }
    return TW_OK;
}

/* Beside EDT and T30, T20 is the one that ISO 16283-1 prefers; they are not three positions. */
static const char *find_t20(const tw_band_table *table)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (strcasecmp(table->rows.items[i].name, "t20_s") == 0 ||
            strcasecmp(table->rows.items[i].name, "t20") == 0)
            return table->rows.items[i].name;
    return NULL;
}

/* A column with no value is not among the rows, and `decay` gives a range even without times. */
static bool is_from_decay(const tw_band_table *table)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (strcmp(table->rows.items[i].name, "range_db") == 0)
            return true;
    return false;
}

/* A meter's export or a spreadsheet has statistics and other quantities beside its positions, and
 * averaging those in would flatter a wall. */
static bool names_statistic(const char *name, tw_position_role role)
{
    static const char *const endings[] = {"max", "min", "peak"};
    static const char *const words[] = {"mean",      "average",     "avg",   "std", "stdev", "sd",
                                        "deviation", "uncertainty", "total", "sum", "edt",   "l10",
                                        "l50",       "l90",         "l95",   NULL};
    char word[32];
    for (const char *at = name; *at; at += *at != '\0') {
        size_t length = 0;
        for (; isalnum((unsigned char)*at) && length + 1 < sizeof word; at++)
            word[length++] = (char)tolower((unsigned char)*at);
        word[length] = '\0';
        for (size_t i = 0; i < TW_COUNT(endings); i++)
            if (length >= strlen(endings[i]) &&
                strcmp(word + length - strlen(endings[i]), endings[i]) == 0)
                return true;
        if (tw_index_of(word, words) >= 0)
            return true;
    }
    return role == TW_OF_T60 && strcasecmp(name, "r") == 0;
}

static tw_status add_rows(tw_positions *positions, tw_position position, const tw_band_table *table,
                          tw_run *run, tw_error *error)
{
    const char *wanted = position.role == TW_OF_T60 ? find_t20(table) : NULL;
    if (position.role == TW_OF_T60 && !wanted && is_from_decay(table))
        return tw_fail(error, "%s: no band has a T20; its notes say why", position.path);
    position.is_one_of_many = !wanted && table->rows.count > 1;
    for (size_t i = 0; i < table->rows.count; i++) {
        const tw_band_row *row = &table->rows.items[i];
        if (wanted && strcmp(wanted, row->name) != 0)
            continue;
        if (position.is_one_of_many && names_statistic(row->name, position.role))
            return tw_fail(error,
                           "%s: '%s' looks like a statistic, not a position to average; give each "
                           "position by name, as in '%s:%s'",
                           position.path, row->name, position.path, table->rows.items->name);
        if (position.role != TW_OF_T60 && strcasestr(row->name, "LAeq"))
            tw_warn(
                run,
                "%s: '%s' looks A-weighted; both rooms and the background must have one weighting",
                position.path, row->name);
        if (read_row(row, &position, run, error) != TW_OK) {
            tw_error_prefix(error, "%s:%zu: '%s': ", position.path, row->line, row->name);
            return TW_BAD_INPUT;
        }
        for (int third = 0; position.role == TW_OF_T60 && third < TW_THIRDS; third++)
            if (row->values.given[third] && row->values.value[third] > UNUSUAL_T60_S)
                tw_warn(run, "%s: '%s' has reverberation times over %g s; are they levels?",
                        position.path, row->name, UNUSUAL_T60_S);
        position.name = tw_arena_strdup(&positions->arena, row->name);
        if (!position.name || !TW_ARRAY_PUSH(&positions->list, position))
            return tw_fail_memory(error);
    }
    return TW_OK;
}

/* Cuts ":NAME" off the argument. A row then has one path whether or not it was picked by name,
 * so that check_roles() can tell when it is used twice. */
static void drop_name(char *argument, const tw_band_table *table)
{
    const char *name = table->rows.items->name;
    size_t length = strlen(argument), name_length = strlen(name);
    if (table->rows.count > 1 || length <= name_length)
        return;
    char *colon = argument + length - name_length - 1;
    if (*colon == ':' && strcmp(colon + 1, name) == 0)
        *colon = '\0';
}

/* `path` is TABLE or TABLE:NAME, and lives in the positions' arena. */
static tw_status add_table(tw_positions *positions, tw_position_role role, char *path, tw_run *run,
                           tw_error *error)
{
    tw_position position = {.role = role, .calibration_db = NAN};
    tw_band_table table = {0};
    tw_status status = tw_band_table_read(path, run, &table, error);
    if (status == TW_OK) {
        drop_name(path, &table);
        position.path = path;
        status = add_rows(positions, position, &table, run, error);
    }
    tw_band_table_free(&table);
    return status;
}

static bool names_recording(const char *path)
{
    static const char *const extensions[] = {"wav",  "wave", "bwf", "rf64", "w64", "flac", "aif",
                                             "aiff", "aifc", "caf", "au",   "ogg", "opus", "mp3"};
    for (size_t i = 0; i < TW_COUNT(extensions); i++)
        if (strcasecmp(tw_filename_extension(path), extensions[i]) == 0)
            return true;
    return false;
}

static tw_status check_tone_was_used(const tw_positions *positions, tw_error *error)
{
    if (!positions->unused_tone)
        return TW_OK;
    return tw_fail(error,
                   "%s: this calibration applies to no recording; put it before the recordings "
                   "of its microphone",
                   positions->unused_tone);
}

tw_status tw_positions_calibrate(tw_positions *positions, const char *argument, tw_run *run,
                                 tw_error *error)
{
    TW_TRY(check_tone_was_used(positions, error));
    const char *equals = strrchr(argument, '=');
    double stated_db, recorded_db;
    if (!equals || equals == argument || !tw_parse_number(equals + 1, &stated_db) ||
        stated_db <= 0 || stated_db > MAX_LEVEL_DB)
        return tw_fail(error,
                       "'%s' is no calibration; give a recording of the calibrator and its level "
                       "in dB, as in tone.wav=94",
                       argument);
    const char *path = tw_arena_strndup(&positions->arena, argument, (size_t)(equals - argument));
    if (!path)
        return tw_fail_memory(error);

    tw_stream *stream = NULL;
    TW_TRY(tw_audio_open(path, run, &stream, error));
    tw_status status =
        stream->channels > 1 && positions->channel == 0
            ? tw_fail(error,
                      "%s: a calibrator fits one microphone, but this has %d channels; "
                      "choose one with --channel",
                      path, stream->channels)
            : tw_calibrator_level(stream, positions->channel, &recorded_db, error);
    tw_stream_close(stream);
    TW_TRY(status);
    positions->calibration_db = stated_db - recorded_db;
    positions->unused_tone = path;
    return TW_OK;
}

static tw_status add_recording(tw_positions *positions, tw_position position, tw_run *run,
                               tw_error *error)
{
    if (position.role == TW_OF_T60)
        return tw_fail(error,
                       "%s: reverberation times come as a band table or one number of "
                       "seconds, not as a recording; `thruwall decay --bands third --format csv` "
                       "makes the table",
                       position.path);
    tw_measure_options options = {.bands = tw_bands_all(TW_BANDS_THIRD),
                                  .channel = positions->channel};
    tw_measured levels;
    tw_stream *stream = NULL;
    TW_TRY(tw_audio_open(position.path, run, &stream, error));
    tw_status status = tw_measure_levels(stream, &options, &levels, error);
    tw_stream_close(stream);
    TW_TRY(status);

    position.is_recording = true;
    position.calibration_db = positions->calibration_db;
    positions->unused_tone = NULL;
    double gain_db = isnan(position.calibration_db) ? 0 : position.calibration_db;
    for (int third = 0; third < TW_THIRDS; third++) {
        position.value[third] = levels.db[third] + gain_db;
        position.flags[third] = levels.flags[third];
    }
    return keep(positions, &position, error);
}

/* ---- Adding and checking ---- */

tw_status tw_positions_add(tw_positions *positions, tw_position_role role, const char *argument,
                           tw_run *run, tw_error *error)
{
    assert(role < TW_POSITION_ROLES);
    tw_position position = {.role = role, .calibration_db = NAN};
    double t60_s;
    if (role == TW_OF_T60 && tw_parse_number(argument, &t60_s)) {
        TW_TRY(check_value(role, t60_s, error));
        for (int third = 0; third < TW_THIRDS; third++)
            position.value[third] = t60_s;
        return keep(positions, &position, error);
    }

    char *path = tw_arena_strdup(&positions->arena, argument);
    if (!path)
        return tw_fail_memory(error);
    position.path = path;
    if (names_recording(path))
        return add_recording(positions, position, run, error);

    return add_table(positions, role, path, run, error);
}

static bool are_same(const tw_position *a, const tw_position *b)
{
    return a->path && b->path && strcmp(a->path, b->path) == 0 &&
           strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0;
}

/* One sheet often holds both rooms, and would otherwise be averaged whole for each. */
static tw_status check_roles(const tw_positions *positions, tw_run *run, tw_error *error)
{
    const tw_position *all = positions->list.items;
    for (size_t i = 0; i < positions->list.count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (all[i].role == all[j].role || !are_same(&all[i], &all[j]))
                continue;
            const char *first = tw_position_role_names[all[j].role];
            const char *second = tw_position_role_names[all[i].role];
            if (all[i].is_one_of_many || all[j].is_one_of_many)
                return tw_fail(error,
                               "%s: '%s' would count for both the %s and the %s; pick "
                               "rows or columns for each, as FILE:NAME",
                               all[i].path, all[i].name, first, second);
            tw_warn(run, "%s: it is given for both the %s and the %s", all[i].path, first, second);
        }
    }
    return TW_OK;
}

tw_status tw_positions_check(const tw_positions *positions, tw_run *run, tw_error *error)
{
    TW_TRY(check_tone_was_used(positions, error));
    const tw_position *relative = NULL, *absolute = NULL;
    for (size_t i = 0; i < positions->list.count; i++) {
        const tw_position *position = &positions->list.items[i];
        if (position->is_recording && isnan(position->calibration_db))
            relative = position;
        else if (position->role != TW_OF_T60)
            absolute = position;
    }
    if (relative && absolute)
        return tw_fail(error,
                       "%s: this recording is uncalibrated, so its levels cannot be compared with "
                       "those of %s; put --calibration TONE.wav=94 before it",
                       relative->path, absolute->path);
    return check_roles(positions, run, error);
}
