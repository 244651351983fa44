/* What made a scan's CSV, and how far it has come: the JSON file beside it. docs/scans.md has the
 * format. */
#ifndef TW_STUDY_SCAN_SCAN_RECORD_H
#define TW_STUDY_SCAN_SCAN_RECORD_H

#include "io/digest.h"
#include "study/scan/scan.h"

typedef struct tw_shard {
    uint64_t number, count; /* from 1 */
} tw_shard;

/* Where a shard's cases begin, for `number` up to one past the last. */
uint64_t tw_shard_first(uint64_t cases, uint64_t number, uint64_t count);

typedef struct tw_scan_record {
    struct json_t
        *origin; /* the version, scene, arguments, inputs, varied keys and count of cases */
    uint64_t cases;
    tw_shard shard;
    uint64_t cases_done, bytes; /* of this shard, in the CSV */
    tw_digest_text sha256;      /* of those bytes */
    tw_scan_effects effects;
} tw_scan_record;

/* These start from {0}, and the record must be freed whether or not they succeed. `arguments` are
 * those that shape the rows. */
tw_status tw_scan_record_start(const tw_scan *scan, tw_words arguments, tw_shard shard,
                               tw_scan_record *record, tw_error *error);
tw_status tw_scan_record_read(const char *path, tw_scan_record *record, tw_error *error);
void tw_scan_record_free(tw_scan_record *record);

tw_status tw_scan_record_write(const tw_scan_record *record, const char *path, tw_error *error);

bool tw_scan_record_is_finished(const tw_scan_record *record);

/* Fails, saying what differs, unless both are of one scan. Paths may differ, and contents may not.
 */
tw_status tw_scan_records_match(const tw_scan_record *ours, const tw_scan_record *theirs,
                                tw_error *error);

/* For a whole scan, warns of keys that changed nothing. Yields the table `file`. */
void tw_scan_record_report(const tw_scan_record *record, const char *path, tw_run *run,
                           tw_sink *sink);

#endif
