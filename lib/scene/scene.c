#include "scene/scene.h"

#include "base/units.h"
#include "geometry/edges/obstacles.h"
#include "scene/names.h"

#include <stdlib.h>

/* A direction this near to the vertical has no azimuth. */
#define MIN_HORIZONTAL 1e-9

/* The energy at 500 Hz above which a material is no obstacle to be gone round. */
#define LIGHT_TAU 0.1

bool tw_scene_lets_through(const tw_scene *scene, tw_tag tag)
{
    return scene->solids.items[tag.solid].is_leaf ||
           scene->materials.items[tag.material]->thirds.tau[TW_AT_500_HZ] > LIGHT_TAU;
}

void tw_scene_close(tw_scene *scene)
{
    if (!scene)
        return;
    tw_geometry_destroy(scene->geometry);
    tw_obstacles_destroy(scene->obstacles);
    tw_geometry_destroy(scene->index.rooms);
    tw_geometry_destroy(scene->index.doorways);
    free(scene->screens.items);
    free(scene->rooms.items);
    free(scene->doorways.items);
    free(scene->moving_doors.items);
    tw_library_destroy(scene->library);
    free(scene->solids.items);
    free(scene->objects.items);
    free(scene->materials.items);
    free(scene->sources.items);
    free(scene->listeners.items);
    tw_arena_free(&scene->arena);
    free(scene);
}

const tw_mesh_object *tw_scene_mesh_object(const tw_scene *scene, tw_caster *caster, tw_vec3 origin,
                                           tw_vec3 end, tw_tag tag, tw_ray_interval crossed)
{
    const tw_mesh_object *objects = scene->solids.items[tag.solid].mesh_objects;
    size_t index;
    return objects && tw_geometry_find_object(scene->geometry, caster, origin, end, tag, crossed,
                                              &index)
               ? &objects[index]
               : NULL;
}

tw_status tw_scene_select(const tw_scene *scene, const char *source, const char *listener,
                          tw_selection *selection, tw_error *error)
{
    size_t first_source = 0, first_listener = 0;
    tw_status status = TW_OK;
    if (source)
        status = tw_find_named(TW_NAMED(scene->sources), "source", source, &first_source, error);
    if (listener && status == TW_OK)
        status =
            tw_find_named(TW_NAMED(scene->listeners), "listener", listener, &first_listener, error);
    if (status != TW_OK)
        tw_error_prefix(error, "%s: ", scene->name);
    *selection = (tw_selection){
        scene, &scene->sources.items[first_source], source ? 1 : scene->sources.count,
        &scene->listeners.items[first_listener], listener ? 1 : scene->listeners.count};
    return status;
}

tw_pose tw_scene_pose(const tw_scene *scene, const tw_source *source, const tw_listener *listener,
                      double time_s)
{
    return (tw_pose){.scene = scene,
                     .source = source,
                     .time_s = time_s,
                     .source_at = tw_track_point(&source->position, time_s),
                     .listener_at = tw_track_point(&listener->position, time_s),
                     .yaw_deg = tw_track_number(&listener->yaw_deg, time_s)};
}

double tw_pose_door_deg(const tw_pose *pose, size_t doorway)
{
    assert(doorway < pose->scene->doorways.count);
    if (pose->door_deg && !isnan(pose->door_deg[doorway]))
        return pose->door_deg[doorway];
    return tw_track_number(&pose->scene->doorways.items[doorway].angle_deg, pose->time_s);
}

bool tw_scene_doors_differ(const tw_scene *scene, double from_s, double to_s)
{
    for (size_t i = 0; i < scene->moving_doors.count; i++) {
        const tw_track *angle = &scene->doorways.items[scene->moving_doors.items[i]].angle_deg;
        if (tw_track_number(angle, from_s) != tw_track_number(angle, to_s))
            return true;
    }
    return false;
}

double tw_pose_azimuth_deg(const tw_pose *pose, tw_vec3 direction)
{
    if (hypot(direction.x, direction.y) < MIN_HORIZONTAL)
        return NAN;
    double azimuth = remainder(tw_degrees(atan2(direction.y, direction.x)) - pose->yaw_deg, 360);
    return azimuth < -180 + 1e-6 ? azimuth + 360 : azimuth; /* behind is always +180 */
}

double tw_source_distance_gain(const tw_source *source, double distance_m)
{
    distance_m = fmax(distance_m, source->min_distance_m);
    return source->attenuation.count > 0 ? tw_track_number(&source->attenuation, distance_m)
                                         : 1 / distance_m;
}
