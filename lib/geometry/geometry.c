/* Gathering boxes and meshes into a geometry, and drawing it. */
#include "geometry/mesh/bodies.h"

#include <stdlib.h>

/* Keeps every index within 32 bits. */
enum { MAX_SHAPES = 1 << 30 };

struct tw_geometry_builder {
    tw_shapes shapes;
};

static void free_shapes(tw_shapes *shapes)
{
    free(shapes->bodies.items);
    free(shapes->boxes.items);
    free(shapes->facets.items);
}

tw_geometry_builder *tw_geometry_builder_create(void)
{
    return calloc(1, sizeof(tw_geometry_builder));
}

void tw_geometry_builder_destroy(tw_geometry_builder *builder)
{
    if (builder)
        free_shapes(&builder->shapes);
    free(builder);
}

tw_status tw_geometry_add_box(tw_geometry_builder *builder, tw_bounds box, double yaw_rad,
                              tw_tag tag, tw_error *error)
{
    if (!tw_in_coordinate_range(box.min) || !tw_in_coordinate_range(box.max) || !isfinite(yaw_rad))
        return tw_fail(error, "a box needs a finite yaw, and corners within %g km of the origin",
                       TW_FARTHEST_M / 1000);
    tw_vec3 size = tw_sub(box.max, box.min);
    if (fmin(size.x, fmin(size.y, size.z)) < TW_THINNEST_BOX_M)
        return tw_fail(error, "a box's max must exceed its min by at least %g mm on every axis",
                       TW_THINNEST_BOX_M * 1000);

    tw_shapes *shapes = &builder->shapes;
    tw_box turned = {
        .centre = tw_lerp(box.min, box.max, 0.5),
        .axes = {tw_turn((tw_vec3){1, 0, 0}, yaw_rad),
                 tw_turn((tw_vec3){0, 1, 0}, yaw_rad),
                 {0, 0, 1}},
        .half_m = {size.x / 2, size.y / 2, size.z / 2},
        .body = (uint32_t)shapes->bodies.count,
    };
    if (!TW_ARRAY_PUSH(&shapes->bodies, (tw_body){TW_BODY_BOX, tag}) ||
        !TW_ARRAY_PUSH(&shapes->boxes, turned))
        return tw_fail_memory(error);
    return TW_OK;
}

tw_status tw_geometry_add_mesh(tw_geometry_builder *builder, const tw_mesh *mesh,
                               const tw_tag *tags, tw_error *error)
{
    if (mesh->triangle_count > TW_MAX_TRIANGLES || builder->shapes.facets.count > MAX_SHAPES)
        return tw_fail(error, "there are too many triangles: simplify the meshes");
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++)
            if (!tw_in_coordinate_range(mesh->triangles[i].corners[k]))
                return tw_fail(error, "a mesh must lie within %g km of the origin: check its scale",
                               TW_FARTHEST_M / 1000);
    size_t facets_before = builder->shapes.facets.count;
    TW_TRY(tw_add_bodies(mesh, tags, &builder->shapes, error));
    if (builder->shapes.facets.count == facets_before)
        return tw_fail(error, "none of the mesh's triangles has an area: check its scale");
    return TW_OK;
}

/* The corners of a box's outline from above, in order, at one height. */
static void outline(const tw_box *box, double z_m, tw_vec3 corners[4])
{
    static const double signs[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    for (int i = 0; i < 4; i++) {
        corners[i] = (tw_vec3){box->centre.x, box->centre.y, z_m};
        for (int axis = 0; axis < 2; axis++)
            corners[i] = tw_along(corners[i], box->axes[axis], signs[i][axis] * box->half_m[axis]);
    }
}

static tw_bounds bounds_of(const tw_shapes *shapes, size_t item)
{
    tw_bounds bounds = TW_NO_BOUNDS;
    if (item >= shapes->boxes.count) {
        for (int k = 0; k < 3; k++)
            tw_bounds_add(&bounds, shapes->facets.items[item - shapes->boxes.count].corners[k]);
        return bounds;
    }
    const tw_box *box = &shapes->boxes.items[item];
    tw_vec3 corners[4];
    outline(box, box->centre.z - box->half_m[2], corners);
    for (int k = 0; k < 4; k++)
        tw_bounds_add(&bounds, corners[k]);
    bounds.max.z = box->centre.z + box->half_m[2];
    return bounds;
}

static tw_status index_shapes(tw_geometry *geometry, tw_error *error)
{
    const tw_shapes *shapes = &geometry->shapes;
    size_t count = shapes->boxes.count + shapes->facets.count;
    if (count == 0)
        return TW_OK;
    tw_bounds *bounds = calloc(count, sizeof *bounds);
    if (!bounds)
        return tw_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        bounds[i] = bounds_of(shapes, i);
    tw_status status = tw_tree_build(bounds, count, &geometry->tree, error);
    free(bounds);
    return status;
}

static tw_status index_closed_bodies(tw_geometry *geometry, tw_error *error)
{
    const tw_shapes *shapes = &geometry->shapes;
    if (shapes->facets.count == 0)
        return TW_OK;
    tw_bounds *bounds = calloc(shapes->bodies.count, sizeof *bounds);
    if (!bounds)
        return tw_fail_memory(error);
    for (size_t i = 0; i < shapes->bodies.count; i++)
        bounds[i] = TW_NO_BOUNDS;
    for (size_t i = 0; i < shapes->facets.count; i++)
        for (int k = 0; k < 3; k++)
            tw_bounds_add(&bounds[shapes->facets.items[i].body],
                          shapes->facets.items[i].corners[k]);
    size_t count = 0;
    for (size_t i = 0; i < shapes->bodies.count; i++)
        if (shapes->bodies.items[i].kind == TW_BODY_CLOSED && bounds[i].min.x <= bounds[i].max.x)
            bounds[count++] = bounds[i];
    tw_status status = tw_tree_build(bounds, count, &geometry->closed, error);
    free(bounds);
    return status;
}

tw_status tw_geometry_build(tw_geometry_builder *builder, tw_geometry **geometry, tw_error *error)
{
    tw_geometry *built = calloc(1, sizeof *built);
    if (!built)
        return tw_fail_memory(error);
    built->shapes = builder->shapes;
    builder->shapes = (tw_shapes){0};
    tw_status status = index_shapes(built, error);
    if (status == TW_OK)
        status = index_closed_bodies(built, error);
    if (status == TW_OK)
        *geometry = built;
    else
        tw_geometry_destroy(built);
    return status;
}

void tw_geometry_destroy(tw_geometry *geometry)
{
    if (geometry) {
        free_shapes(&geometry->shapes);
        tw_tree_free(&geometry->tree);
        tw_tree_free(&geometry->closed);
    }
    free(geometry);
}

bool tw_geometry_bounds(const tw_geometry *geometry, tw_bounds *bounds)
{
    if (geometry->tree.nodes.count == 0)
        return false;
    *bounds = geometry->tree.bounds;
    return true;
}

typedef struct search {
    const tw_geometry *geometry;
    tw_bounds region;
    tw_bounds_handler *handler;
    void *user;
} search;

static void hand_over(const search *job, size_t item)
{
    const tw_shapes *shapes = &job->geometry->shapes;
    tw_bounds bounds = bounds_of(shapes, item);
    if (!tw_bounds_overlap(&bounds, &job->region))
        return;
    if (item >= shapes->boxes.count) {
        job->handler(job->user, bounds, false,
                     shapes->facets.items[item - shapes->boxes.count].tag);
        return;
    }
    const tw_box *box = &shapes->boxes.items[item];
    tw_tag tag = shapes->bodies.items[box->body].tag;
    bool is_turned = box->axes[0].y != 0;
    job->handler(job->user, bounds, !is_turned, tag);
    tw_vec3 low[4], high[4];
    outline(box, bounds.min.z, low);
    outline(box, bounds.max.z, high);
    for (int k = 0; k < 4 && is_turned; k++) {
        tw_bounds face = {low[k], low[k]};
        tw_bounds_add(&face, high[(k + 1) % 4]);
        job->handler(job->user, face, false, tag);
    }
}

static void search_node(const search *job, uint32_t index)
{
    const tw_tree *tree = &job->geometry->tree;
    const tw_fork *node = &tree->nodes.items[index];
    for (int k = 0; k < TW_BRANCHES; k++) {
        tw_bounds bounds = tw_branch_bounds(node, k);
        tw_branch branch = node->branches[k];
        if (bounds.min.x > bounds.max.x || !tw_bounds_overlap(&bounds, &job->region))
            continue;
        for (uint32_t i = 0; i < branch.count; i++)
            hand_over(job, tree->items.items[branch.first + i]);
        if (branch.count == 0)
            search_node(job, branch.first);
    }
}

void tw_geometry_within(const tw_geometry *geometry, tw_bounds region, tw_bounds_handler *handler,
                        void *user)
{
    if (geometry->tree.nodes.count > 0)
        search_node(&(search){geometry, region, handler, user}, 0);
}

/* A corner at the very height counts as below it, so an edge that lies there is drawn once. */
static bool cut_facet(const tw_facet *facet, double z_m, tw_vec3 ends[2])
{
    int count = 0;
    for (int k = 0; k < 3; k++) {
        tw_vec3 a = facet->corners[k], b = facet->corners[(k + 1) % 3];
        if ((a.z > z_m) != (b.z > z_m) && count < 2)
            ends[count++] = tw_lerp(a, b, (z_m - a.z) / (b.z - a.z));
    }
    return count == 2 && tw_distance(ends[0], ends[1]) > TW_ON_SURFACE_M;
}

void tw_geometry_section(const tw_geometry *geometry, double z_m, tw_segment_handler *handler,
                         void *user)
{
    const tw_shapes *shapes = &geometry->shapes;
    for (size_t i = 0; i < shapes->boxes.count; i++) {
        const tw_box *box = &shapes->boxes.items[i];
        if (fabs(z_m - box->centre.z) > box->half_m[2] + TW_ON_SURFACE_M)
            continue;
        tw_vec3 corners[4];
        outline(box, z_m, corners);
        for (int k = 0; k < 4; k++)
            handler(user, corners[k], corners[(k + 1) % 4], shapes->bodies.items[box->body].tag);
    }
    for (size_t i = 0; i < shapes->facets.count; i++) {
        tw_vec3 ends[2];
        if (cut_facet(&shapes->facets.items[i], z_m, ends))
            handler(user, ends[0], ends[1], shapes->facets.items[i].tag);
    }
}
