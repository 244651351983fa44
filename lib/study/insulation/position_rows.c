#include "study/insulation/position_rows.h"

#include "base/text.h"
#include "measure/two_rooms.h"
#include "study/common/note.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

const char *const tw_weighting_names[] = {[TW_WEIGHTING_UNSTATED] = "unweighted",
                                          [TW_WEIGHTING_Z] = "unweighted",
                                          [TW_WEIGHTING_A] = "A-weighted",
                                          [TW_WEIGHTING_C] = "C-weighted"};

/* ---- What a row's name says that it holds ---- */

/* A name that says several of these says the last. */
typedef enum quantity {
    UNNAMED, /* as "Pos 1" is */
    LEQ,
    TIME, /* a reverberation time over no stated range */
    T30,
    T20,
    BACKGROUND,
    NUMBERED_LEVEL,  /* "L5" or "LZF": a position, unless an Leq stands beside it */
    MEAN,            /* of other rows */
    OTHER_STATISTIC, /* of levels or of times */
    ROOM_PARAMETER,  /* EDT, clarity and the like */
    QUANTITIES
} quantity;

static bool ends_with(const char *word, const char *ending)
{
    size_t length = strlen(word), tail = strlen(ending);
    return length >= tail && strcmp(word + length - tail, ending) == 0;
}

/* The symbols of IEC 61672-1: L, a frequency weighting, a time weighting, and a statistic. */
static quantity quantity_of_symbol(const char *word)
{
    static const char *const percentiles[] = {"10", "50", "90", "95", "99", NULL};
    static const char *const statistics[] = {"e", "pk", "hold", "live", "mx", "mn", NULL};
    if (*word != 'l')
        return UNNAMED;
    const char *rest = word + 1;
    rest += *rest && strchr("zac", *rest);
    bool is_time_weighted = *rest && strchr("fsi", *rest);
    rest += is_time_weighted;
    if (strncmp(rest, "eq", 2) == 0)
        return is_time_weighted && rest[-1] == 'i' ? OTHER_STATISTIC : LEQ;
    if (tw_index_of(rest, statistics) >= 0 && rest > word + 1)
        return OTHER_STATISTIC;
    if (!*rest)
        return is_time_weighted ? NUMBERED_LEVEL : UNNAMED;
    if (rest[strspn(rest, "0123456789")] != '\0')
        return UNNAMED;
    return rest > word + 2 || tw_index_of(rest, percentiles) >= 0 ? OTHER_STATISTIC
                                                                  : NUMBERED_LEVEL;
}

static quantity quantity_of_word(const char *word)
{
    static const char *const words[QUANTITIES][16] = {
        [LEQ] = {"eq", "zeq", "aeq", "ceq", "overall"},
        [TIME] = {"t60", "rt", "rt60", "reverberation"},
        [T30] = {"t30", "rt30"},
        [T20] = {"t20", "rt20"},
        [BACKGROUND] = {"background", "bkg", "bgn", "bg", "ambient", "residual", "lb", "lbk",
                        "off"},
        [MEAN] = {"mean", "average", "avg"},
        [OTHER_STATISTIC] = {"std", "stdev", "sd", "deviation", "uncertainty", "total", "sum",
                             "maximum", "minimum", "median", "percentile", "sel", "capt"},
        [ROOM_PARAMETER] = {"edt", "c50", "c80", "d50", "correlation", "corr", "bt", "bk", "nl",
                            "cu", "snr", "decays", "count", "quality"}};
    if (ends_with(word, "max") || ends_with(word, "min") || ends_with(word, "peak"))
        return OTHER_STATISTIC;
    for (quantity named = UNNAMED; named < QUANTITIES; named++)
        if (tw_index_of(word, words[named]) >= 0)
            return named;
    return quantity_of_symbol(word);
}

static quantity quantity_of(const char *name)
{
    quantity found = strcasestr(name, "noise floor") ? OTHER_STATISTIC : UNNAMED;
    char word[32];
    for (const char *at = name; *at; at += *at != '\0') {
        size_t length = 0;
        for (; isalnum((unsigned char)*at) && length + 1 < sizeof word; at++)
            word[length++] = (char)tolower((unsigned char)*at);
        word[length] = '\0';
        bool is_fit = strcmp(word, "r") == 0 && found >= TIME && found <= T20; /* "T20 r" */
        quantity named = is_fit ? ROOM_PARAMETER : quantity_of_word(word);
        found = named > found ? named : found;
    }
    return found;
}

/* ---- Leaving rows out ---- */

typedef struct selection {
    tw_band_table *table;
    tw_row_kind kind;
    tw_run *run;
    tw_error *error;
} selection;

typedef bool row_test(const tw_band_row *row);

static const tw_band_row *first_row(const selection *s, row_test *test, bool outcome)
{
    for (size_t i = 0; i < s->table->rows.count; i++)
        if (test(&s->table->rows.items[i]) == outcome)
            return &s->table->rows.items[i];
    return NULL;
}

/* If any row passes the test, removes those that do not. With a reason, a warning names them. */
static void prefer(const selection *s, row_test *test, const char *reason)
{
    enum { MAX_NAMED = 3 };
    if (!first_row(s, test, true))
        return;
    tw_band_row *rows = s->table->rows.items;
    size_t kept = 0, left_out = 0;
    tw_note names = {0};
    for (size_t i = 0; i < s->table->rows.count; i++) {
        if (test(&rows[i]))
            rows[kept++] = rows[i];
        else if (++left_out <= MAX_NAMED)
            tw_note_add(&names, ", ", "'%.70s'", rows[i].name);
    }
    s->table->rows.count = kept;
    if (left_out > MAX_NAMED)
        tw_note_add(&names, " ", "and %zu more", left_out - MAX_NAMED);
    if (left_out > 0 && reason)
        tw_warn(s->run, "%s: left out %s, as %s", s->table->path, names.text, reason);
}

static bool is_unnamed(const tw_band_row *row)
{
    return quantity_of(row->name) == UNNAMED;
}

/* The same, by unit. Where rows with no telling name both stay and go, they look like positions of
 * which one is mislabelled, so nothing may pass without it. */
static void prefer_by_unit(const selection *s, row_test *test, const char *reason)
{
    const tw_band_row *stays = NULL, *goes = NULL;
    for (size_t i = 0; i < s->table->rows.count; i++)
        if (is_unnamed(&s->table->rows.items[i]))
            *(test(&s->table->rows.items[i]) ? &stays : &goes) = &s->table->rows.items[i];
    if (stays && goes)
        tw_warn_unjudged(s->run, "%s: '%s' has another unit than '%s'; correct or remove it",
                         s->table->path, goes->name, stays->name);
    prefer(s, test, reason);
}

static bool is_leq(const tw_band_row *row)
{
    return quantity_of(row->name) == LEQ;
}

static tw_status refuse_row(const selection *s, const tw_band_row *row, const char *looks_like,
                            row_test *is_refused)
{
    const tw_band_row *leq = first_row(s, is_leq, true);
    const tw_band_row *example = leq ? leq : first_row(s, is_refused, false);
    const char *path = s->table->path;
    return tw_fail(s->error,
                   "%s: '%s' looks like %s, not a position to average; give each position by name, "
                   "as in '%s:%s'",
                   path, row->name, looks_like, path, (example ? example : row)->name);
}

static bool is_in_thirds(const tw_band_row *row)
{
    return tw_band_values_bands(&row->values).kind == TW_BANDS_THIRD;
}

static bool is_statistic(const tw_band_row *row)
{
    return quantity_of(row->name) >= MEAN;
}

static tw_status refuse_statistics(const selection *s)
{
    const tw_band_row *row = first_row(s, is_statistic, true);
    return row && s->table->rows.count > 1 ? refuse_row(s, row, "a statistic", is_statistic)
                                           : TW_OK;
}

/* ---- Reverberation times ---- */

static bool may_be_time(const tw_band_row *row)
{
    tw_cell_unit unit = row->heading.unit;
    return (unit == TW_UNIT_UNSTATED || unit == TW_UNIT_S || unit == TW_UNIT_MS) &&
           quantity_of(row->name) != LEQ;
}

static bool is_t20(const tw_band_row *row)
{
    return quantity_of(row->name) == T20 && may_be_time(row);
}

static bool is_t30(const tw_band_row *row)
{
    return quantity_of(row->name) == T30 && may_be_time(row);
}

/* The correlation of a fitted line, as REW heads it: "r", and then "r (2)". */
static bool is_correlation(const tw_band_row *row)
{
    return tolower((unsigned char)*row->name) == 'r' &&
           (!row->name[1] || strncmp(row->name + 1, " (", 2) == 0);
}

/* A column with no value is not among the rows, and `decay` gives a range even without times. */
static bool is_decay_range(const tw_band_row *row)
{
    return ends_with(row->name, "range_db");
}

/* Whether a row that gives way to T20 may have been a position of its own. */
static bool is_no_other_position(const tw_band_row *row)
{
    bool is_fit = strncasecmp(row->name, "topt", 4) == 0 || is_correlation(row);
    return quantity_of(row->name) != UNNAMED || row->heading.unit || is_fit;
}

/* Beside EDT and T30, T20 is the one that ISO 16283-1 prefers; they are not three positions. */
static tw_status keep_times(const selection *s)
{
    const char *path = s->table->path;
    bool has_t20 = first_row(s, is_t20, true);
    if (!has_t20 && first_row(s, is_decay_range, true))
        return tw_fail(s->error, "%s: no band has a T20; its notes say why", path);
    if (has_t20 || first_row(s, is_t30, true)) {
        const tw_band_row *other = first_row(s, is_no_other_position, false);
        if (other)
            tw_warn_unjudged(s->run,
                             "%s: '%s' is left out, as the table names its T20 or T30; pick those, "
                             "as in '%s:T20', or name every decay alike",
                             path, other->name, path);
        prefer(s, has_t20 ? is_t20 : is_t30, NULL);
        prefer(s, is_in_thirds, "the table also has thirds");
        return TW_OK;
    }
    if (!first_row(s, may_be_time, true))
        return tw_fail(s->error, "%s: by its heading, '%s' is no time; give seconds", path,
                       s->table->rows.items->name);
    prefer_by_unit(s, may_be_time, "no reverberation time");
    const tw_band_row *correlation = first_row(s, is_correlation, true);
    if (correlation && s->table->rows.count > 1)
        return refuse_row(s, correlation, "a statistic", is_correlation);
    TW_TRY(refuse_statistics(s));
    if (quantity_of(s->table->rows.items->name) > MEAN)
        tw_warn(s->run, "%s: '%s' is taken as the reverberation time, where T20 is usual", path,
                s->table->rows.items->name);
    return TW_OK;
}

/* ---- Levels ---- */

/* Ours: what rounding, and the slope of a weighting within a band, can explain. */
#define WEIGHTING_TOLERANCE_DB 1.5

/* The unit of a percentile, as in "L90%", is not that of its levels. */
static bool may_be_level(const tw_band_row *row)
{
    quantity named = quantity_of(row->name);
    tw_cell_unit unit = row->heading.unit;
    bool is_time = named == TIME || named == T20 || named == T30 || strcasecmp(row->name, "t") == 0;
    if (unit == TW_UNIT_DB || (unit == TW_UNIT_PERCENT && named >= NUMBERED_LEVEL))
        return true;
    return unit == TW_UNIT_UNSTATED && !is_time;
}

static bool is_overall(const tw_band_row *row)
{
    return is_leq(row) && strcasestr(row->name, "overall");
}

static bool is_background(const tw_band_row *row)
{
    return quantity_of(row->name) == BACKGROUND;
}

/* The symbols of the receiving room and of its background. Alone, either may name a position. */
static bool is_l2(const tw_band_row *row)
{
    return strcasecmp(row->name, "L2") == 0;
}

static bool is_b2(const tw_band_row *row)
{
    return strcasecmp(row->name, "B2") == 0;
}

static bool is_leq_or_background(const tw_band_row *row)
{
    return is_leq(row) || is_background(row);
}

static bool is_unweighted(const tw_band_row *row)
{
    return row->heading.weighting <= TW_WEIGHTING_Z;
}

static bool is_c_weighted(const tw_band_row *row)
{
    return row->heading.weighting == TW_WEIGHTING_C;
}

static tw_weighting weighting_of(const tw_band_row *row)
{
    return is_unweighted(row) ? TW_WEIGHTING_Z : row->heading.weighting;
}

/* The mean level of the rows that have a weighting, with that weighting taken off, or NaN. */
static double unweighted_mean_db(const tw_band_table *table, tw_weighting weighting, int third)
{
    tw_level_mean mean = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const tw_band_row *row = &table->rows.items[i];
        if (weighting_of(row) == weighting && row->values.given[third])
            tw_level_mean_add(&mean, row->values.value[third]);
    }
    return tw_level_mean_db(mean) - tw_weighting_db(weighting, tw_third_nominal_hz(third));
}

/* Weighted rows may be left out only if they repeat the others, and are not further positions. */
static tw_status keep_one_weighting(const selection *s)
{
    bool has_unweighted = first_row(s, is_unweighted, true);
    tw_weighting kept = has_unweighted ? TW_WEIGHTING_Z : TW_WEIGHTING_C;
    for (tw_weighting other = TW_WEIGHTING_A; other <= TW_WEIGHTING_C; other++)
        for (int third = TW_AT_100_HZ; other != kept && third <= TW_AT_4000_HZ; third++)
            if (fabs(unweighted_mean_db(s->table, other, third) -
                     unweighted_mean_db(s->table, kept, third)) > WEIGHTING_TOLERANCE_DB)
                return tw_fail(s->error,
                               "%s: its %s levels cannot be averaged with its %s ones; give each "
                               "position by name, as in '%s:%s'",
                               s->table->path, tw_weighting_names[other], tw_weighting_names[kept],
                               s->table->path, s->table->rows.items->name);
    prefer(s, has_unweighted ? is_unweighted : is_c_weighted, "the same levels, weighted");
    return TW_OK;
}

static tw_status keep_levels(const selection *s)
{
    const char *path = s->table->path;
    const tw_band_row *first = s->table->rows.items;
    if (!first_row(s, may_be_level, true))
        return tw_fail(s->error, "%s: by its heading, '%s' is no sound level; give dB", path,
                       first->name);
    prefer_by_unit(s, may_be_level, "no sound level");
    prefer(s, is_in_thirds, "the table also has thirds");
    /* A row with no telling name may be a position, unless the meter has given their total. */
    bool has_total = first_row(s, is_overall, true) && first_row(s, is_statistic, true);
    if (has_total || (first_row(s, is_leq, true) && !first_row(s, is_unnamed, true)))
        prefer(s, is_leq_or_background, "only Leq is averaged");
    TW_TRY(refuse_statistics(s));

    const tw_band_row *background = first_row(s, is_background, true);
    if (!background && first_row(s, is_l2, true))
        background = first_row(s, is_b2, true);
    if (background && s->kind == TW_ROWS_OF_LEVELS && s->table->rows.count > 1)
        return refuse_row(s, background, "a background", is_background);
    if (quantity_of(first->name) == OTHER_STATISTIC && s->kind == TW_ROWS_OF_LEVELS)
        tw_warn(s->run, "%s: '%s' looks like a statistic, where ISO 16283-1 needs Leq", path,
                first->name);
    return keep_one_weighting(s);
}

tw_status tw_keep_position_rows(tw_band_table *table, tw_row_kind kind, tw_run *run,
                                tw_error *error)
{
    selection s = {table, kind, run, error};
    return kind == TW_ROWS_OF_TIMES ? keep_times(&s) : keep_levels(&s);
}
