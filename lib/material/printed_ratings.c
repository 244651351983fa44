#include "material/printed_ratings.h"

#include "base/text.h"
#include "base/units.h"
#include "io/table/cell_text.h"
#include "material/rating.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* How far the bands that a lab rated may be from those that it printed. For octaves it is ours. */
#define WHOLE_DB_SLACK 0.49
#define OCTAVE_SLACK_DB 2.0

enum { MAX_PRINTED = 3 }; /* as in "Rw (C; Ctr)" */

static const char *const symbols[TW_RATINGS] = {
    [TW_RW] = "Rw", [TW_C] = "C", [TW_CTR] = "Ctr", [TW_STC] = "STC", [TW_OITC] = "OITC"};

/* The ratings that a heading names, in its order. */
typedef struct heading_ratings {
    const char *key;
    size_t count;
    tw_rating ratings[MAX_PRINTED];
} heading_ratings;

static const heading_ratings headings[] = {{"rw", 1, {TW_RW}},
                                           {"rwc", 2, {TW_RW, TW_C}},
                                           {"rwctr", 2, {TW_RW, TW_CTR}},
                                           {"rwcctr", 3, {TW_RW, TW_C, TW_CTR}},
                                           {"c", 1, {TW_C}},
                                           {"ctr", 1, {TW_CTR}},
                                           {"cctr", 2, {TW_C, TW_CTR}},
                                           {"stc", 1, {TW_STC}},
                                           {"oitc", 1, {TW_OITC}}};

/* Words are run together, so that "R_w (dB)" and "Declared Rw" are both "rw". */
static const heading_ratings *find_heading(const char *key)
{
    static const char *const fillers[] = {"db",      "rating", "value", "published", "declared",
                                          "claimed", "rated",  "lab",   "tested",    NULL};
    char joined[16] = "", word[16];
    for (const char *at = key; *at; at += *at == '_') {
        size_t length = strcspn(at, "_"), used = strlen(joined);
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (tw_index_of(word, fillers) < 0)
            strncat(joined, word, sizeof joined - used - 1);
        at += length;
    }
    for (size_t i = 0; i < TW_COUNT(headings); i++)
        if (strcmp(joined, headings[i].key) == 0)
            return &headings[i];
    return NULL;
}

/* The leading numbers of such as "54 (-1; -4) dB". A comma before a digit is a decimal one. */
static size_t read_numbers(const char *text, double numbers[MAX_PRINTED])
{
    static const char marks[] = " ()[];/";
    size_t count = 0;
    for (const char *at = text; *at && count < MAX_PRINTED;) {
        at += strspn(at, marks);
        size_t length = 0;
        while (at[length] && !strchr(marks, at[length]) &&
               !(at[length] == ',' && (count > 0 || !strchr("0123456789", at[length + 1]))))
            length++;
        char word[32];
        bool is_limit;
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (tw_cell_level(word, &numbers[count], &is_limit) && !is_limit)
            count++;
        else if (strcasecmp(word, "db") != 0)
            break;
        at += length + (at[length] == ',');
    }
    return count;
}

static tw_ratings rate_row(const tw_band_row *row)
{
    tw_rating_curve curve = {.db = row->values};
    double slack_db = WHOLE_DB_SLACK;
    for (int third = 0; third < TW_THIRDS; third++)
        if (row->values.given[third] && row->values.value[third] != round(row->values.value[third]))
            slack_db = 0;
    if (tw_band_values_bands(&row->values).kind == TW_BANDS_OCTAVE)
        slack_db = OCTAVE_SLACK_DB;
    for (int third = 0; third < TW_THIRDS; third++) {
        curve.db.given[third] &= !row->is_upper[third];
        curve.footroom_db[third] = slack_db;
        curve.headroom_db[third] = row->limit[third] ? TW_MAX_LOSS_DB : slack_db;
    }
    return tw_rate(&curve);
}

/* One rating as printed. A term may stand alone, or have been added to Rw. */
static void check_claim(const char *path, const tw_band_row *row, tw_rating rating, bool is_sum,
                        double printed, tw_run *run)
{
    tw_ratings bands = rate_row(row);
    double value = bands.value[rating], low = bands.at_worst[rating], high = bands.at_best[rating];
    if (tw_rating_is_term(rating)) {
        /* Only Rw, and Rw plus a term, are monotonic in the bands. */
        value += is_sum ? bands.value[TW_RW] : 0;
        low += bands.at_worst[TW_RW] - (is_sum ? 0 : bands.at_best[TW_RW]);
        high += bands.at_best[TW_RW] - (is_sum ? 0 : bands.at_worst[TW_RW]);
    }
    /* A rating in tenths of a dB lies between two whole ones. */
    if (ceil(printed) < low || floor(printed) > high)
        tw_warn(run, "%s: the sheet claims %s%s %g for '%s', where its bands give %g", path,
                is_sum ? "Rw + " : "", symbols[rating], printed, row->name, value + 0.0);
}

void tw_warn_if_misrated(const char *path, const tw_band_row *row, tw_run *run)
{
    for (size_t i = 0; run && i < row->property_count; i++) {
        const heading_ratings *heading = find_heading(row->properties[i].key);
        double printed[MAX_PRINTED];
        size_t count = heading ? read_numbers(row->properties[i].text, printed) : 0;
        if (count == MAX_PRINTED && heading->ratings[0] == TW_RW)
            heading = find_heading("rwcctr");
        if (count == 1 && heading->count == 2 && heading->ratings[0] == TW_RW)
            check_claim(path, row, heading->ratings[1], true, printed[0], run);
        else
            for (size_t j = 0; j < count && j < heading->count; j++)
                check_claim(path, row, heading->ratings[j], false, printed[j], run);
    }
}
