#include "study/insulation/position_table.h"

#include "base/text.h"
#include "io/table/band_table.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Ours: what lies beyond these is a slip of the unit or of the column. */
#define UNUSUAL_T60_S 10.0
#define MIN_T60_S 0.01
#define MAX_T60_S 30.0

tw_status tw_position_check_value(tw_position_role role, double value, tw_error *error)
{
    if (role == TW_OF_T60 && (value < MIN_T60_S || value > MAX_T60_S))
        return tw_fail(error, "%g is no reverberation time; give seconds, from %g to %g", value,
                       MIN_T60_S, MAX_T60_S);
    if (fabs(value) > TW_MAX_LEVEL_DB)
        return tw_fail(error, "%g is no sound level; give dB, from %g to %g", value,
                       -TW_MAX_LEVEL_DB, TW_MAX_LEVEL_DB);
    return TW_OK;
}

static tw_status read_row(const tw_band_row *row, tw_position *position, tw_run *run,
                          tw_error *error)
{
    bool in_octaves = tw_band_values_span(&row->values).kind == TW_BANDS_OCTAVE;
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
            tw_position_check_value(position->role, position->value[third], error) != TW_OK) {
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
static bool names_no_position(const char *name, tw_position_role role)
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
        if (position.is_one_of_many && names_no_position(row->name, position.role))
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

/* Leaves what names the sheet, so that a row is known as one whether or not it was picked by name.
 */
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

tw_status tw_positions_add_table(tw_positions *positions, tw_position_role role, char *path,
                                 tw_run *run, tw_error *error)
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
