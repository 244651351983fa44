/* A scan saved to a file, with checkpoints, and the merging of shards.
 *
 *     in progress   F.csv.part   F.csv.part.json   the checkpoint: how many bytes are valid
 *     finished      F.csv        F.csv.json
 *
 * Rows are only ever appended. Resuming checks the hash of the valid bytes, and cuts off the
 * rest. If F.csv is a link, all four lie where it leads. */
#ifndef TW_STUDY_SCAN_SCAN_FILE_H
#define TW_STUDY_SCAN_SCAN_FILE_H

#include "study/scan/scan_record.h"

typedef struct tw_scan_file {
    const char *path;
    tw_words arguments; /* those that shape the rows */
    tw_shard shard;
    bool resume;
} tw_scan_file;

/* `range` is the shard's. All that save or merge write the table `file`. */
tw_status tw_scan_save(const tw_scan *scan, tw_scan_range range, const tw_scan_file *file,
                       tw_sink *sink, tw_error *error);

/* Saves the results of a shard that need not be an equal part: those of the cases from `first` up
 * to `end`, each at its index. There are no checkpoints, and the files appear whole or not at all.
 */
tw_status tw_scan_save_results(const tw_scan *scan, const tw_scan_result *results, uint64_t first,
                               uint64_t end, const tw_scan_file *file, tw_sink *sink,
                               tw_error *error);

/* Call this before the work that gives those results. It claims the files for the run, fails if
 * they cannot be written, and writes nothing. */
tw_status tw_scan_probe_file(const tw_scan *scan, const tw_scan_file *file, tw_error *error);

/* Joins all the shards of one scan, at least one and in any order, into exactly what one run would
 * write. */
tw_status tw_scan_merge(tw_words shards, const char *path, tw_run *run, tw_sink *sink,
                        tw_error *error);

#endif
