#include "fuzz/harness.h"

#include "base/file.h"
#include "fuzz/fence.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BETWEEN_PARTS "\n@@\n"
#define FINDINGS_OPTION "-artifact_prefix="

static char scratch_path[PATH_MAX];
static DIR *scratch;
static int first_folder;

void fuzz_fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, what);
    abort();
}

bool fuzz_accepted(const fuzz_case *input, tw_status status)
{
    if (status == TW_OK)
        return true;
    if (getenv("FUZZ_VERBOSE"))
        fprintf(stderr, "refused: %s\n", input->error->message);
    /* The fence keeps a workbook from its converter, and audio from a temporary copy. */
    FUZZ_EXPECT(status == TW_BAD_INPUT || strstr(input->error->message, "xlsx2csv") ||
                strstr(input->error->message, "TMPDIR"));
    FUZZ_EXPECT(input->error->message[0] != '\0');
    input->error->message[0] = '\0';
    return false;
}

void fuzz_expect_spectrum(const tw_spectrum *spectrum)
{
    for (int i = 0; i < spectrum->bands.count; i++)
        FUZZ_EXPECT(isfinite(spectrum->tau[i]) && spectrum->tau[i] >= 0);
}

const char *fuzz_save_bytes(const char *name, const char *bytes, size_t length)
{
    int file = openat(dirfd(scratch), name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    FUZZ_EXPECT(file >= 0 && write(file, bytes, length) == (ssize_t)length);
    close(file);
    return name;
}

const char *fuzz_save(const fuzz_case *input, size_t part, const char *name)
{
    const fuzz_part *saved = &input->parts[part];
    return part < input->part_count ? fuzz_save_bytes(name, saved->bytes, saved->length) : name;
}

tw_words fuzz_lines(fuzz_case *input, size_t part)
{
    const char *text = input->parts[part].bytes;
    tw_words lines = {tw_arena_alloc(&input->arena, strlen(text) / 2 + 1, sizeof *lines.items), 0};
    FUZZ_EXPECT(lines.items);
    while (*(text += strspn(text, "\n"))) {
        size_t length = strcspn(text, "\n");
        lines.items[lines.count++] = tw_arena_strndup(&input->arena, text, length);
        text += length;
    }
    return lines;
}

static void split(fuzz_case *input, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (size_t i = 0; i < FUZZ_PARTS; i++)
        input->parts[i] = (fuzz_part){"", 0};
    while (bytes && input->part_count < FUZZ_PARTS) {
        const char *mark =
            memmem(bytes, (size_t)(end - bytes), BETWEEN_PARTS, strlen(BETWEEN_PARTS));
        size_t size = (size_t)((mark ? mark : end) - bytes);
        input->parts[input->part_count++] =
            (fuzz_part){tw_arena_strndup(&input->arena, bytes, size), size};
        bytes = mark ? mark + strlen(BETWEEN_PARTS) : NULL;
    }
}

typedef struct reading_sink {
    tw_sink sink;
    size_t columns;
} reading_sink;

static void read_text(void *user, const char *text)
{
    (void)user;
    volatile size_t length = strlen(text);
    (void)length;
}

static bool read_schema(tw_sink *sink, const tw_schema *schema)
{
    ((reading_sink *)sink)->columns = schema->column_count;
    for (size_t i = 0; i < schema->column_count; i++)
        read_text(NULL, schema->columns[i].name);
    return true;
}

static void read_row(tw_sink *sink, const tw_cell *cells)
{
    for (size_t i = 0; i < ((reading_sink *)sink)->columns; i++)
        if (cells[i].type == TW_CELL_TEXT)
            read_text(NULL, cells[i].text);
}

static void empty_scratch(void)
{
    rewinddir(scratch);
    for (const struct dirent *entry; (entry = readdir(scratch));)
        if (entry->d_type != DT_DIR)
            unlinkat(dirfd(scratch), entry->d_name, 0);
}

static void remove_scratch(void)
{
    tw_remove_folder(scratch_path);
}

/* Tries each way out once, so that a target whose fence is not linked in never runs. */
static void check_fence(const char *program)
{
    struct stat info;
    FUZZ_EXPECT(fchdir(dirfd(scratch)) == 0);
    fence_raise(scratch_path);
    FUZZ_EXPECT(stat(".", &info) == 0 && stat("..", &info) != 0);
    FUZZ_EXPECT(!fopen(program, "rbe") && open(program, O_RDONLY | O_CLOEXEC) < 0);
    FUZZ_EXPECT(!fopen("new", "wbe") && open("new", O_WRONLY | O_CREAT | O_CLOEXEC, 0600) < 0);
    fence_lower();
    FUZZ_EXPECT(fchdir(first_folder) == 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++)
        if (strncmp((*argv)[i], FINDINGS_OPTION, strlen(FINDINGS_OPTION)) == 0)
            fence_allow_findings((*argv)[i] + strlen(FINDINGS_OPTION));
    char pattern[PATH_MAX], program[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/thruwall-fuzz-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    FUZZ_EXPECT(mkdtemp(pattern) && realpath(pattern, scratch_path));
    scratch = opendir(scratch_path);
    first_folder = open(".", O_RDONLY | O_CLOEXEC);
    FUZZ_EXPECT(scratch && first_folder >= 0 && atexit(remove_scratch) == 0);
    FUZZ_EXPECT(realpath((*argv)[0], program));
    check_fence(program);
    /* An input may name standard input as a file. */
    FUZZ_EXPECT(freopen("/dev/null", "r", stdin));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const tw_sink_type reading = {.table = read_schema, .row = read_row};
    reading_sink sink = {.sink.type = &reading};
    tw_error error = {""};
    fuzz_case input = {.run = tw_run_create(read_text, NULL), .sink = &sink.sink, .error = &error};
    split(&input, (const char *)data, size);

    FUZZ_EXPECT(fchdir(dirfd(scratch)) == 0);
    fence_raise(scratch_path);
    fuzz_one(&input);
    fence_lower();
    FUZZ_EXPECT(fchdir(first_folder) == 0);

    empty_scratch();
    tw_run_destroy(input.run);
    tw_arena_free(&input.arena);
    return 0;
}
