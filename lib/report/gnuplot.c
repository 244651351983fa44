#include "report/gnuplot.h"

#include "base/file.h"
#include "base/outfile.h"
#include "base/program.h"
#include "report/script.h"

#include <strings.h>

/* gnuplot never sees a file name, which could start a command; and the picture is written here,
 * since gnuplot does not notice a full disk. */
typedef struct drawing {
    tw_picture_kind kind;
    tw_program gnuplot;
    const char *name; /* for messages */
    FILE *picture;
} drawing;

static tw_status find_kind(const char *path, tw_picture_kind *kind, tw_error *error)
{
    static const char *const extensions[] = {
        [TW_PICTURE_SVG] = "svg", [TW_PICTURE_PNG] = "png", [TW_PICTURE_PDF] = "pdf"};
    for (size_t i = 0; i < TW_COUNT(extensions); i++) {
        if (strcasecmp(tw_filename_extension(path), extensions[i]) == 0) {
            *kind = (tw_picture_kind)i;
            return TW_OK;
        }
    }
    return tw_fail(error, "%s: the name of a plot must end in .svg, .png or .pdf", path);
}

static tw_status find_gnuplot(tw_program *gnuplot, tw_error *error)
{
    if (tw_program_find(gnuplot, "gnuplot"))
        return TW_OK;
    return tw_fail_environment(error, "plots need gnuplot, which is not on the PATH; install it "
                                      "with 'sudo apt install gnuplot-nox'");
}

tw_status tw_plot_check(const char *path, tw_error *error)
{
    drawing d;
    TW_TRY(find_kind(path, &d.kind, error));
    return find_gnuplot(&d.gnuplot, error);
}

static size_t copy_picture(drawing *d)
{
    char block[BUFSIZ];
    size_t total = 0;
    for (size_t got; (got = fread(block, 1, sizeof block, d->gnuplot.output)) > 0; total += got)
        fwrite(block, 1, got, d->picture);
    return total;
}

static tw_status draw(drawing *d, const tw_figure *figure, tw_error *error)
{
    TW_TRY(find_gnuplot(&d->gnuplot, error));
    if (figure->out_of_memory)
        return tw_fail_memory(error);
    if (figure->panels.count == 0)
        return tw_fail(error, "%s: there is nothing to plot", d->name);
    TW_TRY(tw_program_open(&d->gnuplot, error));
    if (!tw_write_script(d->gnuplot.input, figure, d->kind))
        return tw_fail_memory(error);
    /* "-d" keeps the user's own gnuplot settings out. */
    TW_TRY(tw_program_run(&d->gnuplot, (const char *[]){"gnuplot", "-d", NULL}, error));
    if (d->gnuplot.wait_status != 0 || copy_picture(d) == 0)
        return tw_fail_environment(error, "%s: gnuplot could not draw it: %s", d->name,
                                   d->gnuplot.reason);
    return TW_OK;
}

static tw_status draw_and_close(drawing *d, const tw_figure *figure, tw_error *error)
{
    tw_status status = draw(d, figure, error);
    tw_program_close(&d->gnuplot);
    return status;
}

tw_status tw_plot_svg(const tw_figure *figure, FILE *stream, tw_error *error)
{
    return draw_and_close(&(drawing){TW_PICTURE_SVG, .name = "a plot", .picture = stream}, figure,
                          error);
}

tw_status tw_plot(const tw_figure *figure, const char *path, tw_run *run, tw_error *error)
{
    drawing d = {.name = path};
    tw_outfile *out = NULL;
    TW_TRY(find_kind(path, &d.kind, error));
    TW_TRY(tw_outfile_open(path, run, &out, error));
    d.picture = tw_outfile_stream(out);
    tw_status status = draw_and_close(&d, figure, error);
    if (status == TW_OK)
        status = tw_outfile_commit(out, error);
    tw_outfile_close(out);
    return status;
}
