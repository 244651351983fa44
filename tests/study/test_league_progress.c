#include "support/scenes.h"

#include "study/league/league.h"

typedef struct progress_counts {
    int begun, midway, ended;
    const char *last;
} progress_counts;

static void count_progress(void *user, const char *entry, uint64_t done, uint64_t total)
{
    progress_counts *seen = user;
    seen->begun += done == 0;
    seen->midway += done > 0 && done < total;
    seen->ended += done == total;
    seen->last = entry;
}

TEST(a_league_reports_the_progress_of_each_entry_and_of_its_bake)
{
    write_scene("[0, 0, 0]", "[5, 0, 0]", "");
    tw_scene_request request = {.path = "scene.yaml"};
    tw_scene *scene = NULL;
    tw_run *run = tw_run_create(NULL, NULL);
    tw_error error;
    ck_assert_int_eq(tw_scene_load(&request, run, &scene, &error), TW_OK);
    progress_counts seen = {0};
    tw_league league = {
        .request = {.scene = request,
                    .base = {scene, scene->sources.items, 1, scene->listeners.items, 1},
                    .grid = "x=1:10:1,y=1:10:1",
                    .bands = tw_bands_usual(TW_BANDS_OCTAVE),
                    .jobs = 2,
                    .progress = count_progress,
                    .user = &seen}};
    ck_assert_int_eq(tw_league_run(&league, run, &error), TW_OK);
    ck_assert_int_gt(seen.begun, (int)league.entries.count);
    ck_assert_int_ge(seen.midway, (int)league.entries.count);
    ck_assert_int_eq(seen.ended, seen.begun);
    ck_assert_str_eq(seen.last, "soundmap");
    tw_league_free(&league);
    tw_scene_close(scene);
    tw_run_destroy(run);
}
