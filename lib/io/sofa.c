#include "io/sofa.h"

#include <mysofa.h>
#include <string.h>

#define DEFAULT_NAME "libmysofa's default.sofa"

#define ORIGIN ((tw_vec3){0, 0, 0})
#define AHEAD ((tw_vec3){1, 0, 0})
#define UP ((tw_vec3){0, 0, 1})
#define NEGLIGIBLE 1e-5
#define AXES ((size_t)3)

/* libmysofa's codes share their range with errno's. */
static const char *cause_of(int code)
{
    if (code > 0 && code < MYSOFA_INVALID_FORMAT)
        return strerror(code);
    return code == MYSOFA_UNSUPPORTED_FORMAT
               ? "it uses a feature of HDF5 that libmysofa lacks; save it again as plain netCDF-4"
               : "it is damaged, or of another format";
}

static tw_status fail_loading(const char *path, int code, tw_error *error)
{
    if (!path)
        return tw_fail_environment(error,
                                   DEFAULT_NAME " cannot be read: %s; install libmysofa with its "
                                                "data (Debian: libmysofa1), or name a SOFA file",
                                   cause_of(code));
    return tw_fail(error, "%s: cannot be read as a SOFA file: %s", path, cause_of(code));
}

/* ---- Checks. mysofa_check() refuses valid files, and does not look at the arrays' sizes. ---- */

/* "" if there is none. */
static const char *attribute(const struct MYSOFA_ATTRIBUTE *list, const char *name)
{
    for (; list; list = list->next)
        if (list->name && list->value && strcmp(list->name, name) == 0)
            return list->value;
    return "";
}

static bool has(const struct MYSOFA_ATTRIBUTE *list, const char *name, const char *value)
{
    return strcmp(attribute(list, name), value) == 0;
}

/* Whether an array holds one row for all measurements, one row for each, or nothing. */
static bool has_rows(const struct MYSOFA_ARRAY *array, size_t width, size_t count)
{
    const char *dimensions = attribute(array->attributes, "DIMENSION_LIST");
    bool is_transposed = dimensions[0] && strcmp(dimensions + 1, ",M") == 0;
    return array->elements == 0 || array->elements == width ||
           (array->elements == width * count && !is_transposed);
}

static bool is_zero(const struct MYSOFA_ARRAY *array)
{
    for (size_t i = 0; i < array->elements; i++)
        if (!(fabsf(array->values[i]) < NEGLIGIBLE))
            return false;
    return true;
}

static bool is_spherical(const struct MYSOFA_ARRAY *array)
{
    return has(array->attributes, "Type", "spherical");
}

/* NULL if the file can be used. */
static const char *fault_of(const struct MYSOFA_HRTF *file)
{
    if (!has(file->attributes, "SOFAConventions", "SimpleFreeFieldHRIR") ||
        !has(file->attributes, "DataType", "FIR"))
        return "it follows another convention";
    if (file->R != TW_EARS || file->E != 1)
        return "it does not have two receivers and one emitter";
    if (file->M == 0 || file->N == 0 || file->DataIR.elements % file->N != 0 ||
        file->DataIR.elements / file->N != (size_t)file->M * TW_EARS)
        return "Data.IR is of the wrong size";
    if (file->DataSamplingRate.elements != 1)
        return "it does not have one sampling rate";
    if (!has_rows(&file->DataDelay, TW_EARS, file->M))
        return "Data.Delay is of the wrong size";
    if (file->SourcePosition.elements == 0 || !has_rows(&file->SourcePosition, AXES, file->M))
        return "SourcePosition is of the wrong size";
    if (!has_rows(&file->ListenerPosition, AXES, file->M) ||
        !has_rows(&file->ListenerView, AXES, file->M) ||
        !has_rows(&file->ListenerUp, AXES, file->M))
        return "ListenerPosition, ListenerView or ListenerUp is of the wrong size";
    if (file->ListenerView.elements > 0 && !is_spherical(&file->ListenerView) &&
        !has(file->ListenerView.attributes, "Type", "cartesian"))
        return "ListenerView is neither cartesian nor spherical";
    return is_zero(&file->EmitterPosition) ? NULL : "its emitter is not at its source";
}

/* ---- From the file's global coordinates to the head's (AES69) ---- */

static tw_vec3 to_cartesian(float x, float y, float z, bool spherical)
{
    float triplet[AXES] = {x, y, z};
    if (spherical)
        mysofa_s2c(triplet);
    return (tw_vec3){triplet[0], triplet[1], triplet[2]};
}

/* The row of measurement m, or `usual` if the file has no such array. */
static tw_vec3 row(const struct MYSOFA_ARRAY *array, size_t m, bool spherical, tw_vec3 usual)
{
    if (array->elements == 0)
        return usual;
    const float *at = array->values + AXES * m % array->elements;
    return to_cartesian(at[0], at[1], at[2], spherical);
}

/* ListenerUp has the type of ListenerView, unless it names its own. Files with a spherical view
 * often keep the cartesian default, (0, 0, 1), and some hold only zeros. */
static tw_vec3 listener_up(const struct MYSOFA_HRTF *file, size_t m)
{
    const struct MYSOFA_ARRAY *up = &file->ListenerUp;
    tw_vec3 written = row(up, m, false, UP);
    if (tw_length(written) == 0 || tw_distance(written, UP) == 0)
        return UP;
    bool has_type = attribute(up->attributes, "Type")[0] != '\0';
    return row(up, m, is_spherical(has_type ? up : &file->ListenerView), UP);
}

/* Where the source is for the listener, whose axes come from view and up by Gram-Schmidt. Returns
 * false if those two do not span a plane. */
static bool locate_source(const struct MYSOFA_HRTF *file, size_t m, tw_vec3 *position)
{
    const struct MYSOFA_ARRAY *source = &file->SourcePosition, *head = &file->ListenerPosition,
                              *view = &file->ListenerView;
    tw_vec3 offset = tw_sub(row(source, m, is_spherical(source), ORIGIN),
                            row(head, m, is_spherical(head), ORIGIN));
    tw_vec3 ahead = tw_unit(row(view, m, is_spherical(view), AHEAD));
    tw_vec3 across = tw_cross(tw_unit(listener_up(file, m)), ahead), left = tw_unit(across);
    *position = (tw_vec3){tw_dot(offset, ahead), tw_dot(offset, left),
                          tw_dot(offset, tw_cross(ahead, left))};
    return tw_length(across) > NEGLIGIBLE;
}

/* ReceiverPosition is in the head's coordinates, as [ear][axis][1 or count]. Up to version 1.1.0,
 * SOFA's Matlab API placed the left ear on the right, so there it is not believed. */
static bool has_right_ear_first(const struct MYSOFA_HRTF *file)
{
    const struct MYSOFA_ARRAY *ears = &file->ReceiverPosition;
    size_t stride = ears->elements / (TW_EARS * AXES);
    if (stride == 0 || (has(file->attributes, "APIName", "ARI SOFA API for Matlab/Octave") &&
                        strverscmp(attribute(file->attributes, "APIVersion"), "1.1.1") < 0))
        return false;
    double y[TW_EARS];
    for (size_t ear = 0; ear < TW_EARS; ear++) {
        const float *at = ears->values + ear * AXES * stride;
        y[ear] = to_cartesian(at[0], at[stride], at[2 * stride], is_spherical(ears)).y;
    }
    return y[0] < 0 && y[1] > 0;
}

/* Swaps the halves of each row, which is [ear][length]. */
static void swap_ears(struct MYSOFA_ARRAY *array, size_t length)
{
    for (size_t start = 0; start < array->elements; start += TW_EARS * length)
        for (float *first = array->values + start, *end = first + length; first < end; first++) {
            float second = first[length];
            first[length] = *first;
            *first = second;
        }
}

tw_status tw_sofa_describe(struct MYSOFA_HRTF *file, const char *name, tw_arena *arena,
                           tw_sofa *sofa, tw_error *error)
{
    const char *fault = fault_of(file);
    if (fault)
        return tw_fail(error,
                       "%s: is not a set of impulse responses for two ears: %s; convert it to "
                       "SOFA's SimpleFreeFieldHRIR convention",
                       name, fault);

    size_t count = file->M;
    tw_vec3 *positions = tw_arena_alloc(arena, count, sizeof *positions);
    double *delays = tw_arena_alloc(arena, count * TW_EARS, sizeof *delays);
    if (!positions || !delays)
        return tw_fail_memory(error);
    for (size_t m = 0; m < count; m++)
        if (!locate_source(file, m, &positions[m]))
            return tw_fail(error,
                           "%s: in measurement %zu, ListenerView is zero or along ListenerUp; fix "
                           "it, or use another file",
                           name, m + 1);
    if (has_right_ear_first(file)) {
        swap_ears(&file->DataIR, file->N);
        swap_ears(&file->DataDelay, 1);
    }
    /* There is a pair of delays for each direction, or one pair for all. */
    for (size_t i = 0; file->DataDelay.elements > 0 && i < count * TW_EARS; i++)
        delays[i] = file->DataDelay.values[i % file->DataDelay.elements];
    *sofa = (tw_sofa){name,      file->DataSamplingRate.values[0],
                      count,     file->N,
                      positions, file->DataIR.values,
                      delays,    file};
    return TW_OK;
}

tw_status tw_sofa_read(const char *path, tw_run *run, tw_arena *arena, tw_sofa *sofa,
                       tw_error *error)
{
    if (path)
        TW_TRY(tw_run_will_read(run, path, error));
    int code = MYSOFA_OK;
    struct MYSOFA_HRTF *file = mysofa_load(path, &code);
    tw_status status = file && code == MYSOFA_OK
                           ? tw_sofa_describe(file, path ? path : DEFAULT_NAME, arena, sofa, error)
                           : fail_loading(path, code, error);
    if (file && status != TW_OK)
        mysofa_free(file);
    return status;
}

void tw_sofa_close(tw_sofa *sofa)
{
    if (sofa->file)
        mysofa_free(sofa->file);
    *sofa = (tw_sofa){0};
}
