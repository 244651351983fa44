#include "io/sofa.h"

#include <mysofa.h>
#include <string.h>

#define DEFAULT_NAME "libmysofa's default.sofa"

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

/* mysofa_check() looks at the dimensions' names, but not at how much each array holds. */
static bool has_consistent_sizes(const struct MYSOFA_HRTF *file)
{
    size_t responses = (size_t)file->M * TW_EARS, delays = file->DataDelay.elements;
    return file->R == TW_EARS && file->M > 0 && file->N > 0 &&
           file->DataIR.elements == responses * file->N &&
           file->SourcePosition.elements == (size_t)file->M * 3 &&
           file->DataSamplingRate.elements == 1 &&
           (delays == 0 || delays == TW_EARS || delays == responses);
}

static tw_status describe(struct MYSOFA_HRTF *file, const char *name, tw_arena *arena,
                          tw_sofa *sofa, tw_error *error)
{
    if (mysofa_check(file) != MYSOFA_OK || !has_consistent_sizes(file))
        return tw_fail(error,
                       "%s: is not a set of impulse responses for two ears, with a listener who "
                       "faces +x; convert it to SOFA's SimpleFreeFieldHRIR convention",
                       name);
    mysofa_tocartesian(file);

    size_t count = file->M;
    tw_vec3 *positions = tw_arena_alloc(arena, count, sizeof *positions);
    double *delays = tw_arena_alloc(arena, count * TW_EARS, sizeof *delays);
    if (!positions || !delays)
        return tw_fail_memory(error);
    for (size_t m = 0; m < count; m++) {
        const float *at = file->SourcePosition.values + 3 * m;
        positions[m] = (tw_vec3){at[0], at[1], at[2]};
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
                           ? describe(file, path ? path : DEFAULT_NAME, arena, sofa, error)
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
