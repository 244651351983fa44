/* The sidecar JSON file of a scan's CSV. It records the provenance and the progress, so that
 * resuming and merging can refuse rows from another scan. docs/scans.md gives the format. */
#ifndef TW_STUDY_SCAN_SCAN_RECORD_H
#define TW_STUDY_SCAN_SCAN_RECORD_H

#include "base/outfile.h"
#include "io/digest.h"
#include "study/scan/scan.h"

typedef struct tw_shard {
    uint64_t number, count; /* from 1 */
} tw_shard;

/* The index of a shard's first case. `number` may be one past the last shard, which gives the
 * end. */
uint64_t tw_shard_first(uint64_t cases, uint64_t number, uint64_t count);

typedef struct tw_scan_record {
    /* The version, scene, arguments, inputs, built-in data, varied keys and count of cases. */
    struct json_t *origin;
    uint64_t cases;
    tw_shard shard;
    uint64_t cases_done, bytes; /* of this shard, in the CSV */
    tw_digest_text sha256;      /* of those bytes */
    tw_scan_effects effects;
    bool is_uneven; /* the shards are not equal parts, and each is written only when finished */
} tw_scan_record;

/* These start from {0}, and the record must be freed whether or not they succeed. `arguments` are
 * those that shape the rows. */
tw_status tw_scan_record_start(const tw_scan *scan, tw_words arguments, tw_shard shard,
                               tw_scan_record *record, tw_error *error);
tw_status tw_scan_record_read(const char *path, tw_scan_record *record, tw_error *error);
void tw_scan_record_free(tw_scan_record *record);

/* The caller commits `out`. */
tw_status tw_scan_record_write(const tw_scan_record *record, tw_outfile *out, tw_error *error);

bool tw_scan_record_is_finished(const tw_scan_record *record);

/* Fails, and says what differs, unless both are of the same scan. Inputs are compared by their
 * hashes, so they may have moved. */
tw_status tw_scan_records_match(const tw_scan_record *ours, const tw_scan_record *theirs,
                                tw_error *error);

/* Call this when the rows of a matching record join ours. Results may have been corrected between
 * versions, so a table that mixes them gets a warning, and its record says so. */
tw_status tw_scan_record_join(tw_scan_record *ours, const tw_scan_record *theirs, tw_run *run,
                              tw_error *error);

/* For a whole scan, warns of keys that changed nothing. Writes the table `file`. */
void tw_scan_record_report(const tw_scan_record *record, const char *path, tw_run *run,
                           tw_sink *sink);

#endif
