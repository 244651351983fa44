/* A scan as F.csv, with its record F.csv.json. Work in progress is F.csv.part, and its record says
 * how much of that is sound. */
#ifndef TW_STUDY_SCAN_SCAN_FILE_H
#define TW_STUDY_SCAN_SCAN_FILE_H

#include "study/scan/scan_record.h"

typedef struct tw_scan_file {
    const char *path;
    tw_words arguments; /* those that shape the rows */
    tw_shard shard;
    bool resume;
} tw_scan_file;

/* `stretch` is the shard's. Both yield the table `file`. */
tw_status tw_scan_save(const tw_scan *scan, tw_scan_stretch stretch, const tw_scan_file *file,
                       tw_sink *sink, tw_error *error);

/* Joins all the shards of one scan, at least one and in any order, into exactly what one run would
 * write. */
tw_status tw_scan_merge(tw_words shards, const char *path, tw_run *run, tw_sink *sink,
                        tw_error *error);

#endif
