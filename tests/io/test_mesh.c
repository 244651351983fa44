#include "support/shapes.h"
#include "support/test.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* A brick wall from x = 1 to 1.25 and a pane from 2 to 2.006, 4 m along y and 3 m along z. */
static void write_walls(void)
{
    const char *text = "mtllib walls.mtl\n";
    for (int wall = 0; wall < 2; wall++) {
        text = test_format("%so %s\nusemtl %s\n", text, wall ? "Pane" : "Wall",
                           wall ? "Glass" : "Brick");
        for (int i = 0; i < 8; i++)
            text = test_format("%sv %g %d %d\n", text, 1 + wall + (i & 1) * (wall ? 0.006 : 0.25),
                               i & 2 ? 4 : 0, i & 4 ? 3 : 0);
        text = test_format("%sf -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\nf -6 -2 -1 -5\n"
                           "f -8 -6 -5 -7\nf -4 -3 -1 -2\n",
                           text);
    }
    write_file("walls.obj", text);
    write_file("walls.mtl", "newmtl Brick\nKd 1 0 0\nnewmtl Glass\nKd 0 0 1\n");
}

static const struct aiScene *import_walls(void)
{
    write_walls();
    const struct aiScene *scene = aiImportFile("walls.obj", aiProcess_Triangulate);
    ck_assert_ptr_nonnull(scene);
    return scene;
}

static void export_as(const struct aiScene *scene, const char *format, const char *path)
{
    ck_assert_int_eq(aiExportScene(scene, format, path, 0), aiReturn_SUCCESS);
    aiReleaseImport(scene);
}

static const char *layers_of(const tw_mesh *mesh, tw_vec3 from, tw_vec3 to)
{
    tw_geometry *g = geometry_of_mesh(mesh);
    const char *layers = layers_between(g, from, to);
    tw_geometry_destroy(g);
    return layers;
}

/* FBX is text here: Debian 12's assimp writes binary FBX that is malformed. */
static const struct {
    const char *format, *path;
    bool has_names;
} FORMATS[] = {{"obj", "a.obj", true},  {"stl", "a.stl", false},  {"stlb", "a.stl", false},
               {"ply", "a.ply", false}, {"plyb", "a.ply", false}, {"gltf2", "a.gltf", true},
               {"glb2", "a.glb", true}, {"fbxa", "a.fbx", true},  {"collada", "a.dae", true}};

TEST_LOOP(every_format_gives_the_same_walls, i, TW_COUNT(FORMATS))
{
    export_as(import_walls(), FORMATS[i].format, FORMATS[i].path);
    tw_mesh mesh;
    assert_ok(tw_mesh_read(FORMATS[i].path, TW_UP_Z, 1, NULL, &mesh, &test_error));
    ck_assert_uint_eq(mesh.triangle_count, 24);
    ck_assert_str_eq(layers_of(&mesh, POINT(0, 2, 1.5), POINT(3, 2, 1.5)),
                     FORMATS[i].has_names ? "0:250 1:6" : "0:250 0:6");
    ck_assert_str_eq(layers_of(&mesh, POINT(0, 2, 3.5), POINT(3, 2, 3.5)), "");
    ck_assert_str_eq(mesh.material_names[mesh.triangles[23].material],
                     FORMATS[i].has_names ? "Glass" : "");
    if (FORMATS[i].has_names)
        ck_assert_str_eq(mesh.object_names[mesh.triangles[23].object], "Pane");
    tw_mesh_free(&mesh);
}

TEST_LOOP(a_file_that_is_cut_short_is_refused, i, TW_COUNT(FORMATS))
{
    export_as(import_walls(), FORMATS[i].format, FORMATS[i].path);
    size_t length = 0;
    read_file(FORMATS[i].path, &length);
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable(); /* assimp leaks its half-built scene when text STL or FBX ends early */
#endif
    /* An OBJ declares no size, so it can be missed only when all its faces are. */
    ck_assert_int_eq(truncate(FORMATS[i].path, (off_t)(i == 0 ? length / 4 : length * 2 / 3)), 0);
    tw_mesh mesh;
    assert_bad_input(tw_mesh_read(FORMATS[i].path, TW_UP_Z, 1, NULL, &mesh, &test_error),
                     FORMATS[i].path);
}

TEST(up_and_scale_are_applied)
{
    write_walls();
    tw_mesh mesh;
    assert_ok(tw_mesh_read("walls.obj", TW_UP_Y, 2, NULL, &mesh, &test_error));
    ck_assert_str_eq(layers_of(&mesh, POINT(0, -5, 7), POINT(9, -5, 7)), "0:500 1:12");
    ck_assert_str_eq(layers_of(&mesh, POINT(0, 1, 1), POINT(9, 1, 1)), "");
    tw_mesh_free(&mesh);
}

TEST(a_node_mirrored_and_moved_500_km_keeps_its_pane_and_its_fronts)
{
    const struct aiScene *scene = import_walls();
    scene->mRootNode->mTransformation.a1 = -1;
    scene->mRootNode->mTransformation.a4 = 500e3F;
    export_as(scene, "glb2", "far.glb");
    tw_mesh mesh;
    assert_ok(tw_mesh_read("far.glb", TW_UP_Z, 1, NULL, &mesh, &test_error));
    ck_assert_str_eq(layers_of(&mesh, POINT(500e3, 1, 1), POINT(499990, 2, 2)), "0:250 1:6");
    const tw_vec3 *c = mesh.triangles[0].corners;
    ck_assert_double_gt(tw_cross(tw_sub(c[1], c[0]), tw_sub(c[2], c[0])).x, 0);
    tw_mesh_free(&mesh);
}

static void keep_warning(void *kept, const char *message)
{
    *(const char **)kept = test_format("%s", message);
}

TEST(doubtful_units_are_warned_of_and_side_files_are_inputs)
{
    export_as(import_walls(), "fbxa", "a.fbx");
    const char *warning = "";
    tw_run *run = tw_run_create(keep_warning, &warning);
    tw_mesh mesh;
    assert_ok(tw_mesh_read("a.fbx", TW_UP_Z, 1, run, &mesh, &test_error));
    assert_contains(warning, "'scale: 0.01'");
    tw_mesh_free(&mesh);
    assert_ok(tw_mesh_read("walls.obj", TW_UP_Z, 1e4, run, &mesh, &test_error));
    assert_contains(warning, "millimetre or worse");
    assert_bad_input(tw_run_will_write(run, "walls.mtl", &test_error), "input");
    tw_mesh_free(&mesh);
    tw_run_destroy(run);
}

static const struct {
    const char *path, *text, *words;
} BAD[] = {
    {"a.obj", NULL, "a.obj: cannot open it"},
    {".", NULL, "ordinary file"},
    {"a.obj", "", "a.obj: the file is empty"},
    {"a.glb", "this is not a mesh of any kind", "a.glb: cannot read it as a mesh"},
    {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "cannot read it as a mesh"},
    {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\n", "no faces"},
    {"a.obj", "o Tent\nv 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n", "'Tent' has a corner"},
    {"a.obj", "v 0 0 0\nv 1 1e60 0\nv 0 1 0\nf 1 2 3\n", "not a finite number"},
    {"a.ply", "ply\nformat ascii 1.0\nelement face 20000001\nend_header\n", "20 million"},
    {"a.ply", "ply\nformat ascii 1.0\nelement vertex 3\n", "header has no end"},
};

TEST_LOOP(a_bad_file_is_named_with_its_fault, i, TW_COUNT(BAD))
{
    if (BAD[i].text)
        write_file(BAD[i].path, BAD[i].text);
    tw_mesh mesh;
    assert_bad_input(tw_mesh_read(BAD[i].path, TW_UP_Z, 1, NULL, &mesh, &test_error), BAD[i].words);
}

TEST(a_huge_stl_is_refused_from_its_header)
{
    const unsigned char header[84] = {[80] = 0x01, 0x2d, 0x31, 0x01}; /* 20,000,001 */
    write_bytes("huge.stl", header, sizeof header);
    ck_assert_int_eq(truncate("huge.stl", 84 + 50 * (off_t)20000001), 0);
    tw_mesh mesh;
    assert_bad_input(tw_mesh_read("huge.stl", TW_UP_Z, 1, NULL, &mesh, &test_error), "20 million");
}
