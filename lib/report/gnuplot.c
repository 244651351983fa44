#include "report/gnuplot.h"

#include "base/file.h"
#include "base/outfile.h"
#include "report/script.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* gnuplot's three standard streams are files in memory. With no pipe there is nothing to block on
 * or to break if it dies; it never sees a file name, which could start a command; and the picture
 * is written here, since gnuplot does not notice a full disk. */
enum { SCRIPT, PICTURE, COMPLAINTS, STREAMS };

typedef struct drawing {
    tw_picture_kind kind;
    char program[PATH_MAX];
    FILE *streams[STREAMS];
    const char *name; /* for messages */
    FILE *picture;
} drawing;

static tw_status find_kind(const char *path, tw_picture_kind *kind, tw_error *error)
{
    static const char *const extensions[] = {
        [TW_PICTURE_SVG] = "svg", [TW_PICTURE_PNG] = "png", [TW_PICTURE_PDF] = "pdf"};
    for (size_t i = 0; i < TW_COUNT(extensions); i++) {
        if (strcasecmp(tw_path_extension(path), extensions[i]) == 0) {
            *kind = (tw_picture_kind)i;
            return TW_OK;
        }
    }
    return tw_fail(error, "%s: the name of a plot must end in .svg, .png or .pdf", path);
}

static tw_status find_gnuplot(char program[PATH_MAX], tw_error *error)
{
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/usr/local/bin:/usr/bin"; *folders;) {
        size_t length = strcspn(folders, ":");
        snprintf(program, PATH_MAX, "%.*s/gnuplot", (int)length, folders);
        if (length > 0 && tw_file_exists(program) && access(program, X_OK) == 0)
            return TW_OK;
        folders += length + (folders[length] == ':');
    }
    return tw_fail_environment(error, "plots need gnuplot, which is not on the PATH; install it "
                                      "with 'sudo apt install gnuplot-nox'");
}

tw_status tw_plot_check(const char *path, tw_error *error)
{
    drawing d;
    TW_TRY(find_kind(path, &d.kind, error));
    return find_gnuplot(d.program, error);
}

static tw_status open_streams(drawing *d, tw_error *error)
{
    for (int i = 0; i < STREAMS; i++) {
        int descriptor = memfd_create("thruwall-plot", MFD_CLOEXEC);
        d->streams[i] = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
        if (d->streams[i])
            continue;
        int number = errno;
        if (descriptor >= 0)
            close(descriptor);
        return tw_fail_environment(error, "cannot prepare a plot: %s", strerror(number));
    }
    return TW_OK;
}

/* Yields 0 or an errno. "-d" keeps the user's own gnuplot settings out. */
static int run_gnuplot(drawing *d, int *wait_status)
{
    posix_spawn_file_actions_t actions;
    int number = posix_spawn_file_actions_init(&actions);
    if (number != 0)
        return number;
    for (int i = 0; i < STREAMS && number == 0; i++)
        number = posix_spawn_file_actions_adddup2(&actions, fileno(d->streams[i]), i);
    char *const arguments[] = {d->program, (char[]){"-d"}, NULL};
    pid_t child = 0;
    if (number == 0)
        number = posix_spawn(&child, d->program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (number == 0 && waitpid(child, wait_status, 0) < 0)
        number = errno == EINTR ? 0 : errno;
    return number;
}

/* Its last line gives the cause. */
static tw_status fail_as_gnuplot_says(drawing *d, int wait_status, tw_error *error)
{
    char line[256], last[256] = "it gave no reason";
    fseek(d->streams[COMPLAINTS], 0, SEEK_SET);
    while (fgets(line, sizeof line, d->streams[COMPLAINTS])) {
        const char *text = line + strspn(line, " \t\n");
        if (*text)
            snprintf(last, sizeof last, "%.*s", (int)strcspn(text, "\n"), text);
    }
    return tw_fail_environment(error, "%s: gnuplot could not draw it: %s", d->name,
                               WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : last);
}

static size_t copy_picture(drawing *d)
{
    char block[BUFSIZ];
    size_t total = 0;
    fseek(d->streams[PICTURE], 0, SEEK_SET);
    for (size_t got; (got = fread(block, 1, sizeof block, d->streams[PICTURE])) > 0; total += got)
        fwrite(block, 1, got, d->picture);
    return total;
}

static tw_status draw(drawing *d, const tw_figure *figure, tw_error *error)
{
    TW_TRY(find_gnuplot(d->program, error));
    if (figure->out_of_memory)
        return tw_fail_memory(error);
    if (figure->panels.count == 0)
        return tw_fail(error, "%s: there is nothing to plot", d->name);
    TW_TRY(open_streams(d, error));

    FILE *script = d->streams[SCRIPT];
    if (!tw_write_script(script, figure, d->kind))
        return tw_fail_memory(error);
    if (fflush(script) != 0 || ferror(script) || lseek(fileno(script), 0, SEEK_SET) != 0)
        return tw_fail_environment(error, "cannot prepare a plot: %s", strerror(errno));
    int wait_status = 0, number = run_gnuplot(d, &wait_status);
    if (number != 0)
        return tw_fail_environment(error, "cannot run %s: %s", d->program, strerror(number));
    if (wait_status != 0 || copy_picture(d) == 0)
        return fail_as_gnuplot_says(d, wait_status, error);
    return TW_OK;
}

static tw_status draw_and_close(drawing *d, const tw_figure *figure, tw_error *error)
{
    tw_status status = draw(d, figure, error);
    for (int i = 0; i < STREAMS; i++)
        if (d->streams[i])
            fclose(d->streams[i]);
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
