/* A whole query of 13 rays with every layer, beside bare casts of Embree and Steam Audio's direct
 * simulation, on the same triangles and between the same ends. */
#include "bench/bench.h"
#include "bench/room_grid.h"

#include "propagation/models/model.h"

#include <thruwall/thruwall.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#ifdef HAS_STEAM_AUDIO
#include <phonon.h>
#endif

/* Steam Audio shares one listener among all the sources of a run, so each listener has several. */
enum { LISTENERS = 128, SOURCES = 32, QUERIES = LISTENERS * SOURCES };
enum { RAYS = 13, MAX_BARE_CASTS = 40 };

typedef struct level {
    room_grid grid;
    float (*corners)[3];
    int (*triangles)[3];
    tw_vec3 listeners[LISTENERS], sources[QUERIES];
} level;

static void *must_have(void *pointer)
{
    if (!pointer)
        abort();
    return pointer;
}

static level *create_level(int triangles)
{
    level *made = must_have(malloc(sizeof *made));
    room_grid grid = made->grid = room_grid_of(triangles);
    /* Embree reads a little past the last corner. */
    made->corners = must_have(calloc((size_t)grid.boxes * BOX_CORNERS + 1, sizeof *made->corners));
    made->triangles =
        must_have(calloc((size_t)grid.boxes * BOX_TRIANGLES, sizeof *made->triangles));
    for (int i = 0; i < grid.boxes * BOX_CORNERS; i++) {
        tw_vec3 corner = box_corner(room_grid_box(grid, i / BOX_CORNERS), i % BOX_CORNERS);
        made->corners[i][0] = (float)corner.x;
        made->corners[i][1] = (float)corner.y;
        made->corners[i][2] = (float)corner.z;
    }
    for (int i = 0; i < grid.boxes * BOX_TRIANGLES; i++)
        for (int k = 0; k < 3; k++)
            made->triangles[i][k] =
                i / BOX_TRIANGLES * BOX_CORNERS + box_triangles[i % BOX_TRIANGLES][k];
    tw_random random = {TW_DEFAULT_SEED};
    for (int i = 0; i < QUERIES; i++) {
        if (i % SOURCES == 0)
            made->listeners[i / SOURCES] = room_grid_point(grid, &random);
        made->sources[i] = room_grid_point_near(grid, made->listeners[i / SOURCES], &random);
    }
    return made;
}

typedef struct ours {
    const level *level;
    tw_scene *scene;
    tw_workspace *workspace;
} ours;

static ours open_ours(const level *in, bool as_mesh, const char *model)
{
    ours made = {in, NULL, NULL};
    tw_scene_options options = tw_scene_defaults();
    options.overrides = &model;
    options.override_count = 1;
    require(tw_scene_open(room_grid_write(in->grid, as_mesh), &options, &made.scene, &bench_error));
    require(tw_workspace_create(&made.workspace, &bench_error));
    return made;
}

static double time_ours(void *user)
{
    const ours *in = user;
    const tw_scene *scene = in->scene;
    tw_query query = {.pose = tw_scene_pose(scene, scene->sources.items, scene->listeners.items, 0),
                      .workspace = in->workspace};
    tw_answer answer;
    double start_s = cpu_s();
    for (int i = 0; i < QUERIES; i++) {
        query.pose.listener_at = in->level->listeners[i / SOURCES];
        query.pose.source_at = in->level->sources[i];
        require(tw_propagate(&query, &answer, &bench_error));
    }
    return (cpu_s() - start_s) / QUERIES;
}

typedef struct bare {
    const level *level;
    RTCScene scene;
} bare;

static bare open_bare(const level *in, RTCDevice device)
{
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, in->corners, 0,
                               sizeof *in->corners, (size_t)in->grid.boxes * BOX_CORNERS);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, in->triangles, 0,
                               sizeof *in->triangles, (size_t)in->grid.boxes * BOX_TRIANGLES);
    rtcCommitGeometry(mesh);
    RTCScene scene = must_have(rtcNewScene(device));
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene);
    return (bare){in, scene};
}

/* To the first hit, and no farther. */
static double time_bare(void *user)
{
    const bare *in = user;
    double start_s = cpu_s();
    for (int i = 0; i < QUERIES; i++) {
        tw_vec3 from = in->level->listeners[i / SOURCES];
        tw_vec3 along = tw_sub(in->level->sources[i], from);
        struct RTCRayHit cast = {.ray = {(float)from.x, (float)from.y, (float)from.z, 0,
                                         (float)along.x, (float)along.y, (float)along.z, .tfar = 1,
                                         .mask = ~0U},
                                 .hit.geomID = RTC_INVALID_GEOMETRY_ID};
#if RTC_VERSION_MAJOR >= 4
        rtcIntersect1(in->scene, &cast, NULL);
#else
        struct RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        rtcIntersect1(in->scene, &context, &cast);
#endif
    }
    return (cpu_s() - start_s) / QUERIES;
}

#ifdef HAS_STEAM_AUDIO
/* Enough for both faces of each wall in 15 m. */
enum { STEAM_SURFACES = 16 };

typedef struct steam {
    const level *level;
    IPLSimulator simulator;
    IPLSource sources[SOURCES];
} steam;

static void require_steam(IPLerror status)
{
    if (status != IPL_STATUS_SUCCESS)
        require(tw_fail_environment(&bench_error, "Steam Audio failed with error %d", (int)status));
}

static IPLScene steam_scene(IPLContext context, const level *in)
{
    IPLSceneSettings settings = {.type = IPL_SCENETYPE_EMBREE};
    require_steam(iplEmbreeDeviceCreate(context, NULL, &settings.embreeDevice));
    IPLScene scene;
    require_steam(iplSceneCreate(context, &settings, &scene));
    int triangles = in->grid.boxes * BOX_TRIANGLES;
    IPLint32 *materials = must_have(calloc(triangles, sizeof *materials));
    IPLStaticMesh mesh;
    require_steam(iplStaticMeshCreate(
        scene,
        &(IPLStaticMeshSettings){in->grid.boxes * BOX_CORNERS, triangles, 1,
                                 (IPLVector3 *)in->corners, (IPLTriangle *)in->triangles, materials,
                                 &(IPLMaterial){.transmission = {0.5F, 0.3F, 0.1F}}},
        &mesh));
    free(materials);
    iplStaticMeshAdd(mesh, scene);
    iplSceneCommit(scene);
    return scene;
}

static IPLCoordinateSpace3 steam_place(tw_vec3 at)
{
    return (IPLCoordinateSpace3){
        {1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {(float)at.x, (float)at.y, (float)at.z}};
}

static double time_steam(void *user)
{
    steam *in = user;
    IPLSimulationInputs inputs = {.flags = IPL_SIMULATIONFLAGS_DIRECT,
                                  .directFlags = IPL_DIRECTSIMULATIONFLAGS_OCCLUSION |
                                                 IPL_DIRECTSIMULATIONFLAGS_TRANSMISSION,
                                  .occlusionType = IPL_OCCLUSIONTYPE_VOLUMETRIC,
                                  .occlusionRadius = 0.3F,
                                  .numOcclusionSamples = RAYS,
                                  .numTransmissionRays = STEAM_SURFACES};
    double start_s = cpu_s();
    for (int i = 0; i < LISTENERS; i++) {
        IPLSimulationSharedInputs shared = {.listener = steam_place(in->level->listeners[i])};
        iplSimulatorSetSharedInputs(in->simulator, IPL_SIMULATIONFLAGS_DIRECT, &shared);
        for (int k = 0; k < SOURCES; k++) {
            inputs.source = steam_place(in->level->sources[i * SOURCES + k]);
            iplSourceSetInputs(in->sources[k], IPL_SIMULATIONFLAGS_DIRECT, &inputs);
        }
        iplSimulatorRunDirect(in->simulator);
    }
    return (cpu_s() - start_s) / QUERIES;
}

/* It lasts until the benchmark's process ends. */
static void enter_steam(const level *in, contender *entry)
{
    static steam made;
    made.level = in;
    IPLContext context;
    require_steam(iplContextCreate(
        &(IPLContextSettings){.version = STEAMAUDIO_VERSION, .simdLevel = IPL_SIMDLEVEL_AVX2},
        &context));
    require_steam(iplSimulatorCreate(context,
                                     &(IPLSimulationSettings){.flags = IPL_SIMULATIONFLAGS_DIRECT,
                                                              .sceneType = IPL_SCENETYPE_EMBREE,
                                                              .maxNumOcclusionSamples = RAYS,
                                                              .samplingRate = 48000,
                                                              .frameSize = 256},
                                     &made.simulator));
    iplSimulatorSetScene(made.simulator, steam_scene(context, in));
    for (int i = 0; i < SOURCES; i++) {
        require_steam(iplSourceCreate(
            made.simulator, &(IPLSourceSettings){IPL_SIMULATIONFLAGS_DIRECT}, &made.sources[i]));
        iplSourceAdd(made.sources[i], made.simulator);
    }
    iplSimulatorCommit(made.simulator);
    entry->time = time_steam;
    entry->user = &made;
}
#endif

static double time_many_bare(void *user)
{
    return MAX_BARE_CASTS * time_bare(user);
}

static void race_queries(int triangles, bool as_mesh)
{
    level *in = create_level(triangles);
    RTCDevice device = must_have(rtcNewDevice("threads=1"));
    bare embree = open_bare(in, device);
    contender contenders[] = {
        {.name = "thruwall", .time = time_ours},
        {.name = "40 bare casts of Embree", .time = time_many_bare, .user = &embree, .must = 1},
        {.name = "Steam Audio, one ray through the walls", .goal = 1}};
#ifdef HAS_STEAM_AUDIO
    enter_steam(in, &contenders[2]);
#endif
    const char *const models[] = {"settings.model=physical", "settings.model=game"};
    for (size_t i = 0; i < TW_COUNT(models); i++) {
        ours thruwall = open_ours(in, as_mesh, models[i]);
        contenders[0].user = &thruwall;
        char work[128];
        snprintf(work, sizeof work, "A query of %d rays among %d triangles as %s, %s", RAYS,
                 in->grid.boxes * BOX_TRIANGLES, as_mesh ? "one mesh" : "boxes",
                 strchr(models[i], '=') + 1);
        run_race((race){work, "us", 1e6, 15}, contenders, TW_COUNT(contenders));
        tw_workspace_destroy(thruwall.workspace);
        tw_scene_close(thruwall.scene);
    }
    rtcReleaseScene(embree.scene);
    rtcReleaseDevice(device);
    free(in->corners);
    free(in->triangles);
    free(in);
}

BENCH(rays_through_boxes)
{
    race_queries(1000, false);
    race_queries(100000, false);
}

BENCH(rays_through_a_mesh)
{
    race_queries(1000, true);
    race_queries(100000, true);
}

BENCH(loading_a_million_triangles)
{
    const char *scene = room_grid_write(room_grid_of(1000000), true);
    cost spent = run_program((const char *[]){build_path("thruwall"), "trace", scene, NULL});
    report_figure("Loading a mesh of a million triangles", spent.cpu_s, "s", 5);
    report_figure("  and its peak memory", spent.peak_mb, "MB", 1000);
}
