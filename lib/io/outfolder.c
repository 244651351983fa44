#include "io/outfolder.h"

#include "base/file.h"
#include "base/outfile.h"
#include "base/temporary_files.h"
#include "io/digest.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* A line of the manifest is a digest, two spaces and a name. */
enum { DIGEST_LENGTH = 2 * SHA256_DIGEST_SIZE, NAME_AT = DIGEST_LENGTH + 2 };

typedef struct result {
    const char *name;
    tw_staged_file file;
    tw_digest_text digest;
} result;

struct tw_outfolder {
    const char *path;     /* as the user gave it */
    const char *target;   /* with links followed */
    const char *manifest; /* its name */
    const char *stage;    /* NULL between a commit and the next result */
    bool is_stage_outside, is_new, is_committed;
    tw_run *run;
    TW_ARRAY(result) results;
    size_t placed; /* so many of them are committed */
    tw_arena arena;
};

typedef struct move {
    const char *from, *to;
} move;

/* All that a commit will do, worked out before it changes anything. */
typedef struct commit_plan {
    tw_outfolder *folder;
    TW_ARRAY(const char *) earlier; /* the names of the last run's results that are unchanged */
    TW_ARRAY(move) out, in;
    TW_ARRAY(tw_outfile *) linked; /* results whose names are links, devices or FIFOs */
    const char *backup;            /* the subfolder for the user's files, or NULL */
    size_t backups;
    tw_arena arena;
} commit_plan;

static tw_status fail_with_errno(const char *path, tw_error *error)
{
    int number = errno;
    return tw_fail_writing(error, path, number);
}

static bool is_plain_file(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static bool have_same_inode(const char *a, const char *b)
{
    struct stat left, right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

/* Staging. */

/* Gives the stage the folder's mode and owner, and puts its names on the disk. An ACL or a tag that
 * only the folder has is not copied, so then the stage is not like it. */
static bool make_stage_like_folder(const tw_outfolder *folder)
{
    int stage = open(folder->stage, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (stage < 0)
        return false;
    struct stat old;
    bool is_alike = stat(folder->target, &old) == 0 && tw_copy_permissions(stage, &old) &&
                    flistxattr(stage, NULL, 0) == listxattr(folder->target, NULL, 0) &&
                    tw_sync(stage);
    close(stage);
    return is_alike;
}

/* The stage is made inside the folder, which needs no right to the parent and gives its files the
 * folder's group and default ACL. If it can stand in for the folder, it then moves out beside it.
 * That rename fails at a mount point, and the stage stays inside. */
static tw_status make_stage(tw_outfolder *folder, tw_error *error)
{
    const char *inside = tw_temporary_name(&folder->arena, folder->target);
    const char *parent = tw_filename_folder(&folder->arena, folder->target);
    const char *outside = parent ? tw_temporary_name(&folder->arena, parent) : NULL;
    if (!inside || !outside)
        return tw_fail_memory(error);
    sigset_t mask = tw_defer_signals();
    tw_status status = mkdir(inside, 0777) == 0 ? TW_OK : fail_with_errno(folder->path, error);
    if (status == TW_OK) {
        folder->stage = inside;
        folder->is_stage_outside = !folder->is_committed && !have_same_inode(folder->target, ".") &&
                                   make_stage_like_folder(folder) && rename(inside, outside) == 0;
        folder->stage = folder->is_stage_outside ? outside : inside;
        tw_temporary_register(folder->stage);
    }
    tw_resume_signals(&mask);
    return status;
}

static void remove_stage(tw_outfolder *folder)
{
    if (!folder->stage)
        return;
    tw_remove_folder(folder->stage);
    tw_temporary_unregister(folder->stage);
    folder->stage = NULL;
}

static tw_status prepare(tw_outfolder *folder, const char *path, const char *command,
                         tw_error *error)
{
    folder->path = tw_arena_strdup(&folder->arena, path);
    folder->manifest = tw_arena_printf(&folder->arena, ".thruwall-%s.sha256", command);
    bool existed = access(path, F_OK) == 0;
    TW_TRY(tw_make_folder(path, error));
    folder->target = tw_filename_absolute(&folder->arena, path);
    if (!folder->path || !folder->manifest || !folder->target)
        return tw_fail_memory(error);
    TW_TRY(tw_make_folder(folder->target, error)); /* where a dangling link leads */
    folder->is_new = !existed;
    return make_stage(folder, error);
}

tw_status tw_outfolder_open(const char *path, const char *command, tw_run *run,
                            tw_outfolder **folder, tw_error *error)
{
    tw_outfolder *opened = malloc(sizeof *opened);
    if (!opened)
        return tw_fail_memory(error);
    *opened = (tw_outfolder){.run = run};
    tw_status status = prepare(opened, path, command, error);
    if (status == TW_OK)
        *folder = opened;
    else
        tw_outfolder_close(opened);
    return status;
}

tw_status tw_outfolder_add(tw_outfolder *folder, const char *name, tw_staged_file *file,
                           tw_error *error)
{
    assert(!strpbrk(name, "/\n"));
    if (!folder->stage)
        TW_TRY(make_stage(folder, error));
    *file = (tw_staged_file){tw_filename_join(&folder->arena, folder->path, name),
                             tw_filename_join(&folder->arena, folder->stage, name)};
    if (!file->path || !file->staged)
        return tw_fail_memory(error);
    TW_TRY(tw_run_will_write(folder->run, file->path, error));
    TW_TRY(tw_outfile_probe(file->path, error));
    result added = {tw_filename_name(file->path), .file = *file};
    return TW_ARRAY_PUSH(&folder->results, added) ? TW_OK : tw_fail_memory(error);
}

void tw_outfolder_close(tw_outfolder *folder)
{
    if (!folder)
        return;
    remove_stage(folder);
    if (folder->is_new && !folder->is_committed)
        rmdir(folder->target);
    free(folder->results.items);
    tw_arena_free(&folder->arena);
    free(folder);
}

/* Planning a commit. */

static bool has_digest(const char *path, const char *expected)
{
    tw_digest digest = tw_digest_start();
    return is_plain_file(path) && tw_digest_file(&digest, path, UINT64_MAX, NULL) == TW_OK &&
           strncmp(tw_digest_read(digest).text, expected, DIGEST_LENGTH) == 0;
}

static bool is_input(tw_run *run, const char *path)
{
    const char *input;
    for (size_t i = 0; (input = tw_run_input(run, i)); i++)
        if (have_same_inode(input, path))
            return true;
    return false;
}

/* Removes a name from the earlier results. Returns whether it was one. */
static bool take_earlier(commit_plan *plan, const char *name)
{
    for (size_t i = plan->earlier.count; i-- > 0;) {
        if (strcmp(plan->earlier.items[i], name) == 0) {
            plan->earlier.items[i] = plan->earlier.items[--plan->earlier.count];
            return true;
        }
    }
    return false;
}

/* A line that makes no sense vouches for nothing, so its file is kept. */
static tw_status add_earlier(commit_plan *plan, const char *line, tw_error *error)
{
    if (strlen(line) <= NAME_AT || strchr(line, '/'))
        return TW_OK;
    const char *path = tw_filename_join(&plan->arena, plan->folder->target, line + NAME_AT);
    if (!path)
        return tw_fail_memory(error);
    if (!has_digest(path, line) || is_input(plan->folder->run, path))
        return TW_OK;
    take_earlier(plan, tw_filename_name(path)); /* in case the line is repeated */
    return TW_ARRAY_PUSH(&plan->earlier, tw_filename_name(path)) ? TW_OK : tw_fail_memory(error);
}

static tw_status read_manifest(commit_plan *plan, const char *path, tw_error *error)
{
    char *text, *rest;
    size_t length;
    TW_TRY(tw_read_file(path, NULL, &text, &length, error));
    tw_status status = TW_OK;
    for (const char *line = strtok_r(text, "\n", &rest); line && status == TW_OK;
         line = strtok_r(NULL, "\n", &rest))
        status = add_earlier(plan, line, error);
    free(text);
    return status;
}

static tw_status write_manifest(const tw_outfolder *folder, const char *path, tw_error *error)
{
    tw_outfile *out = NULL;
    TW_TRY(tw_outfile_open(path, NULL, &out, error));
    for (size_t i = 0; i < folder->results.count; i++)
        fprintf(tw_outfile_stream(out), "%s  %s\n", folder->results.items[i].digest.text,
                folder->results.items[i].name);
    tw_status status = tw_outfile_commit(out, error);
    tw_outfile_close(out);
    return status;
}

/* An old file is moved into the stage and removed with it, so that the move can be undone. */
static tw_status plan_removal(commit_plan *plan, const char *name, tw_error *error)
{
    move out = {tw_filename_join(&plan->arena, plan->folder->path, name),
                tw_temporary_name(&plan->arena, plan->folder->stage)};
    return out.from && out.to && TW_ARRAY_PUSH(&plan->out, out) ? TW_OK : tw_fail_memory(error);
}

static tw_status plan_backup(commit_plan *plan, const result *by, tw_error *error)
{
    for (int number = 1; !plan->backup; number++) {
        const char *name = tw_arena_printf(&plan->arena, "replaced-%d", number);
        const char *path = name ? tw_filename_join(&plan->arena, plan->folder->path, name) : NULL;
        if (!path)
            return tw_fail_memory(error);
        if (mkdir(path, 0777) == 0)
            plan->backup = path;
        else if (errno != EEXIST)
            return fail_with_errno(path, error);
    }
    plan->backups++;
    move out = {by->file.path, tw_filename_join(&plan->arena, plan->backup, by->name)};
    return out.to && TW_ARRAY_PUSH(&plan->out, out) ? TW_OK : tw_fail_memory(error);
}

/* Copies a result to where its name leads. */
static tw_status plan_linked(commit_plan *plan, const result *one, tw_error *error)
{
    if (!TW_ARRAY_PUSH(&plan->linked, NULL))
        return tw_fail_memory(error);
    tw_outfile **out = &plan->linked.items[plan->linked.count - 1];
    TW_TRY(tw_outfile_open(one->file.path, NULL, out, error));
    FILE *staged;
    TW_TRY(tw_open_input(one->file.staged, NULL, &staged, error));
    char block[BUFSIZ];
    for (size_t got; (got = fread(block, 1, sizeof block, staged)) > 0;)
        fwrite(block, 1, got, tw_outfile_stream(*out));
    tw_status status = ferror(staged) ? fail_with_errno(one->file.path, error) : TW_OK;
    fclose(staged);
    return status == TW_OK ? tw_outfile_sync(*out, error) : status;
}

static void inherit_permissions(const char *path, const struct stat *old)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    tw_copy_permissions(descriptor, old);
    close(descriptor);
}

static tw_status plan_result(commit_plan *plan, result *one, tw_error *error)
{
    tw_digest digest = tw_digest_start();
    TW_TRY(tw_digest_file(&digest, one->file.staged, UINT64_MAX, error));
    one->digest = tw_digest_read(digest);
    struct stat old;
    bool exists = lstat(one->file.path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return plan_linked(plan, one, error);
    if (!TW_ARRAY_PUSH(&plan->in, (move){one->file.staged, one->file.path}))
        return tw_fail_memory(error);
    if (!exists)
        return TW_OK;
    inherit_permissions(one->file.staged, &old);
    return take_earlier(plan, one->name) || has_digest(one->file.path, one->digest.text)
               ? plan_removal(plan, one->name, error)
               : plan_backup(plan, one, error);
}

/* Lists both kinds of move from the last result to the first, and then the manifest's. */
static tw_status plan_commit(commit_plan *plan, tw_error *error)
{
    tw_outfolder *folder = plan->folder;
    move manifest = {tw_filename_join(&plan->arena, folder->stage, folder->manifest),
                     tw_filename_join(&plan->arena, folder->path, folder->manifest)};
    if (!manifest.from || !manifest.to)
        return tw_fail_memory(error);
    bool has_manifest = is_plain_file(manifest.to);
    if (has_manifest && !folder->is_committed)
        TW_TRY(read_manifest(plan, manifest.to, error));
    for (size_t i = folder->results.count; i-- > folder->placed;)
        TW_TRY(plan_result(plan, &folder->results.items[i], error));
    for (size_t i = 0; i < plan->earlier.count; i++)
        TW_TRY(plan_removal(plan, plan->earlier.items[i], error));
    if (has_manifest)
        TW_TRY(plan_removal(plan, folder->manifest, error));
    TW_TRY(write_manifest(folder, manifest.from, error));
    return TW_ARRAY_PUSH(&plan->in, manifest) ? TW_OK : tw_fail_memory(error);
}

/* Carrying it out. */

/* Whether the folder holds just the files that the plan removes. */
static bool holds_only_results(const commit_plan *plan)
{
    DIR *listing = plan->backup ? NULL : opendir(plan->folder->target);
    if (!listing)
        return false;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count == plan->out.count;
}

/* Returns false, with nothing changed, if the folder cannot be exchanged. NFS, for one, refuses. */
static bool exchange(const commit_plan *plan)
{
    const tw_outfolder *folder = plan->folder;
    return folder->is_stage_outside && make_stage_like_folder(folder) && holds_only_results(plan) &&
           renameat2(AT_FDCWD, folder->stage, AT_FDCWD, folder->target, RENAME_EXCHANGE) == 0;
}

/* After an exchange the stage is the old folder. Another program may have put a file in it at the
 * last moment, so only the known files go, and the folder itself only if that empties it. */
static void remove_old_folder(commit_plan *plan)
{
    tw_outfolder *folder = plan->folder;
    int old = open(folder->stage, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; old >= 0 && i < plan->out.count; i++)
        unlinkat(old, tw_filename_name(plan->out.items[i].from), 0);
    if (old >= 0)
        close(old);
    if (rmdir(folder->stage) != 0)
        tw_warn(folder->run, "%s: what else came into it meanwhile is in %s", folder->path,
                folder->stage);
    tw_temporary_unregister(folder->stage);
    folder->stage = NULL;
}

static move move_at(const commit_plan *plan, size_t index)
{
    return index < plan->out.count ? plan->out.items[index]
                                   : plan->in.items[plan->out.count + plan->in.count - 1 - index];
}

/* Makes every move, or undoes those that it made. */
static tw_status move_files(const commit_plan *plan, tw_error *error)
{
    for (size_t done = 0; done < plan->out.count + plan->in.count; done++) {
        move next = move_at(plan, done);
        if (rename(next.from, next.to) == 0)
            continue;
        tw_status status = fail_with_errno(done < plan->out.count ? next.from : next.to, error);
        while (done-- > 0)
            rename(move_at(plan, done).to, move_at(plan, done).from);
        return status;
    }
    return TW_OK;
}

static tw_status carry_out(commit_plan *plan, tw_error *error)
{
    sigset_t mask = tw_defer_signals();
    tw_status status = TW_OK;
    if (exchange(plan))
        remove_old_folder(plan);
    else
        status = move_files(plan, error);
    if (status == TW_OK)
        status = tw_outfile_commit_all(plan->linked.items, plan->linked.count, error);
    if (status == TW_OK && plan->backup)
        tw_warn(plan->folder->run,
                "files that had the names of results, but are not on record as an earlier run's, "
                "were moved to %s (%zu in all)",
                plan->backup, plan->backups);
    tw_resume_signals(&mask);
    return status;
}

tw_status tw_outfolder_commit(tw_outfolder *folder, tw_error *error)
{
    if (!folder->stage)
        return TW_OK;
    commit_plan plan = {.folder = folder};
    tw_status status = plan_commit(&plan, error);
    if (status == TW_OK)
        status = carry_out(&plan, error);
    if (status == TW_OK) {
        folder->is_committed = true;
        folder->placed = folder->results.count;
        remove_stage(folder);
    } else if (plan.backup) {
        rmdir(plan.backup);
    }
    for (size_t i = 0; i < plan.linked.count; i++)
        tw_outfile_close(plan.linked.items[i]);
    free(plan.earlier.items);
    free(plan.out.items);
    free(plan.in.items);
    free(plan.linked.items);
    tw_arena_free(&plan.arena);
    return status;
}
