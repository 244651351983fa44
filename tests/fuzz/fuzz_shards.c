/* Parts: a shard's record and its rows, and then another's. Both are merged, and the first is also
 * resumed. These are the only outputs of any target, and their names are fixed. */
#include "fuzz/scenes.h"

#include "fuzz/fence.h"
#include "study/scan/scan_file.h"

#include <jansson.h>
#include <string.h>

/* In a record this word stands for the origin of the scan below, which changes with each version.
 */
#define ORIGIN "ORIGIN"

static void save_record(fuzz_case *input, const tw_scan *scan, size_t part, const char *name)
{
    static char *origin;
    if (!origin) {
        tw_scan_record record;
        FUZZ_EXPECT(tw_scan_record_start(scan, (tw_words){0}, (tw_shard){1, 1}, &record,
                                         input->error) == TW_OK);
        origin = json_dumps(record.origin, 0);
        tw_scan_record_free(&record);
    }
    const char *text = input->parts[part].bytes, *word = strstr(text, ORIGIN);
    if (word)
        text = tw_arena_printf(&input->arena, "%.*s%s%s", (int)(word - text), text, origin,
                               word + strlen(ORIGIN));
    fuzz_save_bytes(name, text, word ? strlen(text) : input->parts[part].length);
}

static void merge(fuzz_case *input, const tw_scan *scan)
{
    save_record(input, scan, 0, "a.csv.json");
    save_record(input, scan, 2, "b.csv.json");
    const char *paths[] = {fuzz_save(input, 1, "a.csv"), fuzz_save(input, 3, "b.csv")};
    tw_words shards = {paths, input->part_count > 2 ? 2 : 1};
    if (!fuzz_accepted(input,
                       tw_scan_merge(shards, "all.csv", input->run, input->sink, input->error)))
        return;
    tw_scan_record whole = {0};
    FUZZ_EXPECT(tw_scan_record_read("all.csv.json", &whole, input->error) == TW_OK);
    FUZZ_EXPECT(tw_scan_record_is_finished(&whole));
    tw_scan_record_free(&whole);
}

static void resume(fuzz_case *input, const tw_scan *scan)
{
    save_record(input, scan, 0, "c.csv.part.json");
    fuzz_save(input, 1, "c.csv.part");
    tw_scan_file file = {.path = "c.csv", .shard = {1, 2}, .resume = true};
    tw_scan_range stretch = {.end = scan->cases / 2, .jobs = 1};
    fuzz_accepted(input, tw_scan_save(scan, stretch, &file, input->sink, input->error));
}

void fuzz_one(fuzz_case *input)
{
    tw_scan scan = {.request = {.grid = "x=1:4:1", .bands = tw_bands_usual(TW_BANDS_OCTAVE)},
                    .base = fuzz_small_scene()};
    FUZZ_EXPECT(tw_scan_plan(&scan, input->error) == TW_OK);
    fence_allow_writing();
    merge(input, &scan);
    resume(input, &scan);
    tw_arena_free(&scan.arena);
}
