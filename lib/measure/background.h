/* How far a level must stand above its background (ISO 16283-1 and ISO 10140-4). */
#ifndef TW_MEASURE_BACKGROUND_H
#define TW_MEASURE_BACKGROUND_H

#define TW_FIELD_MARGIN_DB 10.0
#define TW_LABORATORY_MARGIN_DB 15.0
/* At this margin or less the correction stops growing, and the result is only a bound. */
#define TW_LIMIT_MARGIN_DB 6.0

typedef enum tw_clearance { TW_CLEAR, TW_NEAR_BACKGROUND, TW_AT_LIMIT } tw_clearance;

/* `clear_db` is the margin of the field or of a laboratory. NaN, for no background, is clear. */
static inline tw_clearance tw_clearance_of(double margin_db, double clear_db)
{
    /* Levels typed as 46.3 and 40.3 are 6 dB apart, whatever the rounding of their logarithms. */
    const double slack_db = 1e-9;
    if (margin_db < TW_LIMIT_MARGIN_DB + slack_db)
        return TW_AT_LIMIT;
    return margin_db < clear_db - slack_db ? TW_NEAR_BACKGROUND : TW_CLEAR;
}

#endif
