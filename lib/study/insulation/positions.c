#include "study/insulation/positions.h"

#include "base/file.h"
#include "base/text.h"
#include "io/audio.h"
#include "measure/calibrator.h"
#include "measure/measure.h"
#include "study/insulation/position_table.h"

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

/* ---- Recordings ---- */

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
    if (!positions->idle_tone)
        return TW_OK;
    return tw_fail(error,
                   "%s: this calibration applies to no recording; put it before the recordings "
                   "of its microphone",
                   positions->idle_tone);
}

tw_status tw_positions_calibrate(tw_positions *positions, const char *argument, tw_run *run,
                                 tw_error *error)
{
    TW_TRY(check_tone_was_used(positions, error));
    const char *equals = strrchr(argument, '=');
    double stated_db, recorded_db;
    if (!equals || equals == argument || !tw_parse_number(equals + 1, &stated_db) ||
        stated_db <= 0 || stated_db > TW_MAX_LEVEL_DB)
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
    positions->idle_tone = path;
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
    positions->idle_tone = NULL;
    double gain_db = isnan(position.calibration_db) ? 0 : position.calibration_db;
    for (int third = 0; third < TW_THIRDS; third++) {
        position.value[third] = levels.db[third] + gain_db;
        position.flags[third] = levels.flags[third];
    }
    return keep(positions, &position, error);
}

/* ---- The whole ---- */

tw_status tw_positions_add(tw_positions *positions, tw_position_role role, const char *argument,
                           tw_run *run, tw_error *error)
{
    tw_position position = {.role = role, .calibration_db = NAN};
    double t60_s;
    if (role == TW_OF_T60 && tw_parse_number(argument, &t60_s)) {
        TW_TRY(tw_position_check_value(role, t60_s, error));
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

    return tw_positions_add_table(positions, role, path, run, error);
}

static bool are_one(const tw_position *a, const tw_position *b)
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
            if (all[i].role == all[j].role || !are_one(&all[i], &all[j]))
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
