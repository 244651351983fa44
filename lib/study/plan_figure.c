#include "study/plan_figure.h"

#include "study/survey.h"

/* With more ends than this their names would hide the plan. */
enum { MOST_LABELS = 40, MIDDLE_BAND = 1 };

static void add_outline(void *figure, tw_vec3 from, tw_vec3 to, tw_tag tag)
{
    (void)tag;
    tw_figure_point(figure, from.x, from.y);
    tw_figure_point(figure, to.x, to.y);
    tw_figure_gap(figure);
}

static void add_ray(void *figure, const tw_ray_record *ray)
{
    tw_spectrum three = tw_spectrum_fold(ray->transmission, tw_bands_usual(TW_BANDS_THREE));
    double loss_db = tw_spectrum_loss_db(&three, MIDDLE_BAND);
    tw_figure_point_with(figure, ray->from.x, ray->from.y, loss_db);
    tw_figure_point_with(figure, ray->to.x, ray->to.y, loss_db);
    tw_figure_gap(figure);
}

static tw_status add_rays(void *figure, const tw_listener *listener, const tw_query *query,
                          tw_error *error)
{
    (void)listener;
    tw_answer answer;
    return tw_explain(query, &(tw_recorder){figure, add_ray}, &answer, error);
}

static void add_end(tw_figure *figure, const tw_track *position, double time_s, const char *label)
{
    tw_vec3 at = tw_track_point(position, time_s);
    tw_figure_point(figure, at.x, at.y);
    if (label)
        tw_figure_label(figure, at.x, at.y, label);
}

tw_status tw_plan_panel(tw_figure *figure, const tw_selection *selection, double time_s,
                        tw_error *error)
{
    tw_figure_panel(figure, &(tw_axes){.x_label = "x (m)",
                                       .y_label = "y (m)",
                                       .value_label = "Loss of the ray's layers, 500-1000 Hz (dB)",
                                       .plan = true});
    tw_figure_series(figure, TW_SERIES_SEGMENTS, TW_BLACK, NULL);
    TW_TRY(tw_visit_pairs(selection, time_s, add_rays, figure, error));

    tw_pose first =
        tw_scene_pose(selection->scene, selection->sources, selection->listeners, time_s);
    tw_figure_series(figure, TW_SERIES_LINE, TW_BLACK, "solids");
    tw_geometry_section(selection->scene->geometry, first.listener_at.z, add_outline, figure);
    if (first.source_at.z != first.listener_at.z)
        tw_geometry_section(selection->scene->geometry, first.source_at.z, add_outline, figure);

    bool labelled = selection->source_count + selection->listener_count <= MOST_LABELS;
    tw_figure_series(figure, TW_SERIES_POINTS, TW_VERMILION, "source");
    for (size_t i = 0; i < selection->source_count; i++)
        add_end(figure, &selection->sources[i].position, time_s,
                labelled ? selection->sources[i].name : NULL);
    tw_figure_series(figure, TW_SERIES_POINTS, TW_BLUE, "listener");
    for (size_t i = 0; i < selection->listener_count; i++)
        add_end(figure, &selection->listeners[i].position, time_s,
                labelled ? selection->listeners[i].name : NULL);
    return TW_OK;
}
