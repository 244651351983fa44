/* What every fuzz target shares. An input is up to FUZZ_PARTS parts, with a line "@@" between
 * them. The target saves the parts that stand for files, under names of its own choosing, in a
 * scratch folder that is the working folder while it runs. fence.h keeps it there. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "base/run.h"
#include "base/spectrum.h"
#include "base/table.h"
#include "io/words.h"

#include <stdint.h>

enum { FUZZ_PARTS = 6 };

typedef struct fuzz_part {
    const char *bytes; /* with a NUL after them */
    size_t length;
} fuzz_part;

typedef struct fuzz_case {
    fuzz_part parts[FUZZ_PARTS]; /* those that the input lacks are empty */
    size_t part_count;
    tw_run *run;
    tw_sink *sink; /* reads every cell, and keeps none */
    tw_error *error;
    tw_arena arena;
} fuzz_case;

/* What libFuzzer, or replay.c, calls. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each target defines this. */
void fuzz_one(fuzz_case *input);

/* Saves a part as a file until the case ends, if the input has that part. Returns `name`. */
const char *fuzz_save(const fuzz_case *input, size_t part, const char *name);
const char *fuzz_save_bytes(const char *name, const char *bytes, size_t length);

/* The lines of a part that are not empty. */
tw_words fuzz_lines(fuzz_case *input, size_t part);

/* Whether a reader succeeded. A refusal must blame the input, and have a message. */
bool fuzz_accepted(const fuzz_case *input, tw_status status);

/* For what a reader promises of the things that it accepts. */
#define FUZZ_EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *what, const char *file, int line);

/* Each band must hold a number. */
void fuzz_expect_spectrum(const tw_spectrum *spectrum);

#endif
