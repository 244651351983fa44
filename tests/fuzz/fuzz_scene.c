/* Parts: a scene; its overrides, one to a line; and the file table.csv. */
#include "fuzz/scenes.h"

void fuzz_one(fuzz_case *input)
{
    tw_words overrides = fuzz_lines(input, 1);
    tw_scene_request request = {.path = fuzz_save(input, 0, "scene.yaml"),
                                .overrides = overrides.items,
                                .override_count = overrides.count};
    fuzz_save(input, 2, "table.csv");
    fuzz_load_and_ask(input, &request);
}
