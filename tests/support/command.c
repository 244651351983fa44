#include "support/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 128, MAX_LINE = 8192, KILLED = 128 };

cli_outcome run_program(const char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, ".out", O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ".err", O_WRONLY | O_CREAT, 0600);
    char *const *argv;
    memcpy(&argv, &words, sizeof argv); /* spawning does not write to them */
    pid_t child;
    ck_assert_int_eq(posix_spawnp(&child, words[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);

    int status;
    struct rusage usage;
    ck_assert_int_eq(wait4(child, &status, 0, &usage), child);
    cli_outcome result = {WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status),
                          read_file(".out", NULL), read_file(".err", NULL), usage.ru_maxrss};
    unlink(".out");
    unlink(".err");
    return result;
}

cli_outcome thruwall(const char *format, ...)
{
    char *line = test_alloc(MAX_LINE, 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, MAX_LINE, format, arguments);
    va_end(arguments);

    const char *words[MAX_WORDS + 1] = {build_path("thruwall")};
    size_t count = 1;
    for (char *next = line + strspn(line, " "); *next; next += strspn(next, " ")) {
        const char *end = *next == '\'' ? "'" : " ";
        next += *next == '\'';
        ck_assert_uint_lt(count, MAX_WORDS);
        words[count++] = next;
        next += strcspn(next, end);
        if (*next)
            *next++ = '\0';
    }
    return run_program(words);
}

cli_outcome run_shell(const char *format, ...)
{
    char *line = test_alloc(MAX_LINE, 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, MAX_LINE, format, arguments);
    va_end(arguments);
    const char *script = test_format("tw() { exec \"$0\" \"$@\"; }; %s", line);
    return run_program((const char *const[]){"sh", "-c", script, build_path("thruwall"), NULL});
}

const char *const *command_names(void)
{
    const char **names = test_alloc(MAX_WORDS, sizeof *names);
    size_t count = 0;
    for (const char *line = thruwall_ok("--help"); (line = strstr(line, "\n  ")); line++)
        names[count++] = test_format("%.*s", (int)(strstr(line + 3, "  ") - line - 3), line + 3);
    ck_assert_uint_gt(count, 0);
    return names;
}

const char *check_exit(cli_outcome outcome, int status, const char *words, const char *file,
                       int line)
{
    if (outcome.status != status)
        _ck_assert_failed(file, line, "", "exit status %d, not %d:\n%.1500s\n%.1500s",
                          outcome.status, status, outcome.err, outcome.out);
    check_contains(outcome.err, words, file, line);
    return outcome.out;
}
