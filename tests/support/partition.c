#include "support/partition.h"

#include "support/test.h"

void write_partition(partition scene)
{
    const char *building = "";
    if (scene.door_deg)
        building = test_format(
            "rooms: [{name: near, box: {min: [0, 0, -9], max: [3.95, 50, 9]}},\n"
            "        {name: far, box: {min: [4.05, 0, -9], max: [9, 50, 9]}}]\n"
            "doorways: [{name: door, between: [near, far], centre: [4, 2.5, 1], width_m: 0.9,\n"
            "            height_m: 2, door: {material: flat, angle_deg: %s}}]\n",
            scene.door_deg);
    write_file("scene.yaml",
               test_format("thruwall: 1\n"
                           "settings: {model: game}\n"
                           "materials: [{name: flat, loss_db: 40, thickness_m: 0.1}]\n"
                           "solids: [{name: wall, material: flat,\n"
                           "          box: {min: [3.95, 0, -9], max: [4.05, 50, 9]}}]\n"
                           "listeners: [{name: l, position: %s}]\n"
                           "sources: [%s]\n%s",
                           scene.listener_at, scene.sources, building));
}

tw_scene *open_partition(partition scene)
{
    tw_scene *opened = NULL;
    write_partition(scene);
    assert_ok(tw_scene_open("scene.yaml", NULL, &opened, &test_error));
    return opened;
}
