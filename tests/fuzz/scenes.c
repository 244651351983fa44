#include "fuzz/scenes.h"

#include "propagation/models/model.h"

static void ask(fuzz_case *input, const tw_scene *scene, const tw_source *source)
{
    static tw_workspace *workspace;
    static tw_answer answer;
    if (!workspace)
        FUZZ_EXPECT(tw_workspace_create(&workspace, input->error) == TW_OK);
    tw_query query = {.pose = tw_scene_pose(scene, source, scene->listeners.items, 0.5),
                      .workspace = workspace};
    double distance_m = tw_distance(query.pose.source_at, query.pose.listener_at);
    FUZZ_EXPECT(isfinite(distance_m) && isfinite(query.pose.yaw_deg));
    FUZZ_EXPECT(isfinite(tw_source_distance_gain(source, distance_m)));
    if (!fuzz_accepted(input, tw_propagate(&query, &answer, input->error)))
        return;
    tw_heard heard = tw_answer_heard(&query.pose, &answer, tw_bands_usual(TW_BANDS_OCTAVE));
    fuzz_expect_spectrum(&heard.spectrum);
}

void fuzz_load_and_ask(fuzz_case *input, const tw_scene_request *request)
{
    tw_scene *scene = NULL;
    if (!fuzz_accepted(input, tw_scene_load(request, input->run, &scene, input->error)))
        return;
    FUZZ_EXPECT(scene->sources.count > 0 && scene->listeners.count > 0);
    ask(input, scene, scene->sources.items);
    tw_scene_close(scene);
}

tw_selection fuzz_small_scene(void)
{
    static tw_scene *scene;
    tw_error error;
    tw_selection all;
    if (!scene)
        FUZZ_EXPECT(tw_scene_load(&(tw_scene_request){.path = "small"}, NULL, &scene, &error) ==
                    TW_OK);
    FUZZ_EXPECT(tw_scene_select(scene, NULL, NULL, &all, &error) == TW_OK);
    return all;
}
