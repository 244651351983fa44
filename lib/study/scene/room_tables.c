#include "study/scene/room_tables.h"

#include "base/file.h"
#include "base/units.h"
#include "propagation/room/diffuse.h"
#include "propagation/room/reflections.h"
#include "propagation/room/tails.h"
#include "study/common/pairs.h"
#include "study/scene/probe.h"

#include <stdlib.h>
#include <string.h>

static const tw_column room_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("room", TW_KEY),
    TW_VALUE_COLUMN("volume_m3", "m3", 2),
    TW_VALUE_COLUMN("surface_m2", "m2", 2),
    TW_BAND_COLUMN,
    TW_VALUE_COLUMN("absorption_m2", "m2", 2),
    TW_VALUE_COLUMN("t60_s", "s", 3),
    TW_DB_COLUMN("level_db"),
    TW_TEXT_COLUMN("note", TW_VALUE),
};
static const tw_schema room_table = {"rooms", room_columns, TW_COUNT(room_columns), true};

static const tw_column coupling_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("from", TW_KEY),
    TW_TEXT_COLUMN("to", TW_KEY),
    TW_TEXT_COLUMN("via", TW_KEY),
    TW_TEXT_COLUMN("material", TW_KEY),
    TW_VALUE_COLUMN("area_m2", "m2", 2),
    TW_BAND_COLUMN,
    TW_DB_COLUMN("loss_db"),
    TW_VALUE_COLUMN("share_percent", "%", 1),
};
static const tw_schema coupling_table = {"couplings", coupling_columns, TW_COUNT(coupling_columns),
                                         true};

typedef struct listing {
    tw_bands bands;
    tw_sink *sink;
    tw_diffuse *diffuse; /* made by the first visit */
    double (*energy)[TW_THIRDS];
} listing;

/* Averages any quantity over each band's thirds. The spectrum is only a container here: its `tau`
 * holds areas or energies. */
static tw_spectrum in_bands(const double *thirds, tw_bands bands)
{
    tw_spectrum spectrum = {.bands = tw_bands_all(TW_BANDS_THIRD)};
    memcpy(spectrum.tau, thirds, TW_THIRDS * sizeof *thirds);
    return tw_spectrum_fold(&spectrum, bands);
}

static tw_status update_diffuse(listing *job, const tw_query *query, tw_error *error)
{
    if (!job->diffuse)
        return tw_diffuse_create(query, &job->diffuse, error);
    tw_diffuse_update(job->diffuse, &query->pose);
    return TW_OK;
}

/* Names a state of the room that is likelier to be a mistake in the scene than to be meant. */
static const char *room_note(const tw_diffuse *diffuse, int room, int outside)
{
    const tw_room_field *field = tw_diffuse_room(diffuse, room);
    if (field->volume_m3 == 0)
        return "holds no air";
    tw_couplings all = tw_couplings_from(diffuse, room);
    for (const tw_coupling *coupling = all.items; coupling < all.items + all.count; coupling++)
        if (coupling->to == outside && coupling->doorway < 0 && coupling->face.solid < 0)
            return "not enclosed";
    return NULL;
}

static tw_status add_rooms(void *user, const tw_listener *listener, const tw_query *query,
                           tw_error *error)
{
    (void)listener;
    listing *job = user;
    const tw_scene *scene = query->pose.scene;
    tw_query lifted = *query;
    tw_answer unused;
    int source_room;
    /* Beginning a query applies `lift_m`, which may move the source into another room. */
    TW_TRY(tw_query_begin(&lifted, &unused, error));
    TW_TRY(update_diffuse(job, query, error));
    TW_TRY(tw_diffuse_room_at(job->diffuse, query, lifted.pose.source_at, &source_room, error));
    assert(scene->rooms.count <= TW_MAX_ROOMS);
    tw_diffuse_steady(job->diffuse, source_room, job->energy);

    for (int room = 0; room < (int)scene->rooms.count; room++) {
        const tw_room_field *field = tw_diffuse_room(job->diffuse, room);
        tw_spectrum absorption = in_bands(field->absorption_m2, job->bands),
                    energy = in_bands(job->energy[room], job->bands);
        const char *note = room_note(job->diffuse, room, (int)scene->rooms.count);
        for (int i = 0; i < job->bands.count; i++)
            TW_ROW(job->sink, tw_text(query->pose.source->name),
                   tw_text(scene->rooms.items[room].name), tw_number(field->volume_m3),
                   tw_number(field->surface_m2), tw_number(tw_band_nominal_hz(job->bands, i)),
                   tw_number(absorption.tau[i]),
                   tw_number(tw_band_decay_s(field->t60_s, job->bands, i)),
                   tw_number(10 * log10(energy.tau[i])), tw_text(note));
    }
    return TW_OK;
}

static const char *room_name(const tw_scene *scene, int room)
{
    return room < (int)scene->rooms.count ? scene->rooms.items[room].name : "outside";
}

static const char *via_name(const tw_scene *scene, const tw_coupling *coupling)
{
    if (coupling->doorway >= 0)
        return scene->doorways.items[coupling->doorway].name;
    return coupling->face.solid >= 0 ? scene->solids.items[coupling->face.solid].name : "(no wall)";
}

/* A coupling's loss is that of its own area. Its share is of all the power that passes between the
 * same two rooms. */
static void add_coupling(const listing *job, const tw_pose *pose, const tw_coupling *coupling)
{
    const tw_scene *scene = pose->scene;
    tw_couplings all = tw_couplings_from(job->diffuse, coupling->from);
    double total_m2[TW_THIRDS] = {0};
    for (const tw_coupling *other = all.items; other < all.items + all.count; other++)
        for (int band = 0; other->to == coupling->to && band < TW_THIRDS; band++)
            total_m2[band] += other->transmitting_m2[band];

    tw_spectrum own = in_bands(coupling->transmitting_m2, job->bands),
                total = in_bands(total_m2, job->bands);
    int material = coupling->face.material;
    for (int i = 0; i < job->bands.count; i++)
        TW_ROW(job->sink, tw_text(pose->source->name), tw_text(room_name(scene, coupling->from)),
               tw_text(room_name(scene, coupling->to)), tw_text(via_name(scene, coupling)),
               tw_text(material >= 0 ? scene->materials.items[material]->spec.name : "(air)"),
               tw_number(coupling->area_m2), tw_number(tw_band_nominal_hz(job->bands, i)),
               tw_number(10 * log10(coupling->area_m2 / own.tau[i])),
               tw_number(100 * own.tau[i] / total.tau[i]));
}

static tw_status add_couplings(void *user, const tw_listener *listener, const tw_query *query,
                               tw_error *error)
{
    (void)listener;
    listing *job = user;
    TW_TRY(update_diffuse(job, query, error));
    for (int room = 0; room < (int)query->pose.scene->rooms.count; room++) {
        tw_couplings couplings = tw_couplings_from(job->diffuse, room);
        for (size_t i = 0; i < couplings.count; i++)
            add_coupling(job, &query->pose, &couplings.items[i]);
    }
    return TW_OK;
}

tw_status tw_trace_rooms(const tw_selection *selection, double time_s, tw_bands bands,
                         tw_sink *sink, tw_error *error)
{
    /* A diffuse field is the same for every listener. */
    tw_selection sources = *selection;
    sources.listener_count = 1;
    listing job = {bands, sink, NULL, calloc(TW_MAX_ROOMS, sizeof *job.energy)};
    tw_status status = job.energy ? TW_OK : tw_fail_memory(error);
    if (status == TW_OK && tw_sink_table(sink, &room_table))
        status = tw_visit_pairs(&sources, time_s, add_rooms, &job, error);
    if (status == TW_OK && tw_sink_table(sink, &coupling_table))
        status = tw_visit_pairs(&sources, time_s, add_couplings, &job, error);
    tw_diffuse_destroy(job.diffuse);
    free(job.energy);
    return status;
}

/* Early reflections, and sampled tails. */

static const tw_column reflection_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("listener", TW_KEY),
    TW_COUNT_COLUMN("reflection", TW_KEY),
    TW_TEXT_COLUMN("solid", TW_VALUE),
    TW_TEXT_COLUMN("material", TW_VALUE),
    TW_TEXT_COLUMN("kind", TW_VALUE),
    TW_VALUE_COLUMN("length_m", "m", 2),
    TW_VALUE_COLUMN("delay_ms", "ms", 3),
    TW_VALUE_COLUMN("azimuth_deg", "deg", 1),
    TW_VALUE_COLUMN("elevation_deg", "deg", 1),
    TW_BAND_COLUMN,
    TW_DB_COLUMN("loss_db"),
    TW_TEXT_COLUMN("sample", TW_VALUE),
};
static const tw_schema reflection_table = {"reflections", reflection_columns,
                                           TW_COUNT(reflection_columns), true};

static const tw_column tail_columns[] = {
    TW_TEXT_COLUMN("source", TW_KEY),
    TW_TEXT_COLUMN("space", TW_VALUE),
    TW_VALUE_COLUMN("volume_m3", "m3", 1),
    TW_TEXT_COLUMN("sample", TW_VALUE),
};
static const tw_schema tail_table = {"tails", tail_columns, TW_COUNT(tail_columns), true};

static tw_cell file_cell(const char *path)
{
    return tw_text(path ? tw_filename_name(path) : NULL);
}

static void add_reflection(const listing *job, const tw_listener *listener, const tw_pose *pose,
                           const tw_reflection *reflection, size_t number)
{
    const tw_arrival *arrival = &reflection->arrival;
    const tw_material_spec *spec = &pose->scene->materials.items[reflection->tag.material]->spec;
    tw_spectrum reflected = tw_spectrum_fold(&arrival->spectrum, job->bands);
    /* The loss is relative to the direct sound in free field, so it includes the extra spreading of
     * the longer path. */
    double spread = arrival->distance_gain / tw_free_field(pose).distance_gain;
    for (int i = 0; i < job->bands.count; i++)
        TW_ROW(job->sink, tw_text(pose->source->name), tw_text(listener->name),
               tw_number((double)number),
               tw_text(pose->scene->solids.items[reflection->tag.solid].name), tw_text(spec->name),
               tw_text(reflection->lag_s <= TW_EARLY_S ? "early" : "slapback"),
               tw_number(reflection->length_m), tw_number(1000 * arrival->delay_s),
               tw_number(tw_pose_azimuth_deg(pose, arrival->direction)),
               tw_number(tw_degrees(asin(tw_clamp(arrival->direction.z, -1, 1)))),
               tw_number(tw_band_nominal_hz(job->bands, i)),
               isfinite(spread) ? tw_number(tw_loss_db(reflected.tau[i] * spread * spread))
                                : tw_empty(),
               file_cell(spec->sample));
}

static tw_status add_reflections(void *job, const tw_listener *listener, const tw_query *query,
                                 tw_error *error)
{
    tw_reflections found;
    TW_TRY(tw_find_reflections(query, &found, error));
    for (size_t i = 0; i < found.count; i++)
        add_reflection(job, listener, &query->pose, &found.items[i], i + 1);
    return TW_OK;
}

static tw_status add_tail(void *user, const tw_listener *listener, const tw_query *query,
                          tw_error *error)
{
    (void)listener;
    const listing *job = user;
    if (query->pose.source->tail_count == 0)
        return TW_OK;
    tw_space space;
    const tw_tail *tail;
    TW_TRY(tw_choose_tail(query, &space, &tail, error));
    TW_ROW(job->sink, tw_text(query->pose.source->name), tw_text(space.is_open ? "open" : "closed"),
           space.is_open ? tw_empty() : tw_number(space.volume_m3),
           file_cell(tail ? tail->sample : NULL));
    return TW_OK;
}

tw_status tw_trace_reflections(const tw_selection *selection, double time_s, tw_bands bands,
                               tw_sink *sink, tw_error *error)
{
    listing job = {.bands = bands, .sink = sink};
    if (tw_sink_table(sink, &reflection_table))
        TW_TRY(tw_visit_pairs(selection, time_s, add_reflections, &job, error));
    /* A tail depends on the source alone, so one listener is enough. */
    tw_selection sources = *selection;
    sources.listener_count = 1;
    if (tw_sink_table(sink, &tail_table))
        TW_TRY(tw_visit_pairs(&sources, time_s, add_tail, &job, error));
    return TW_OK;
}
