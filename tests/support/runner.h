/* What the runner tells the tests: where the source tree and the programs are. Both are absolute.
 */
#ifndef TESTS_SUPPORT_RUNNER_H
#define TESTS_SUPPORT_RUNNER_H

extern const char *runner_source_folder, *runner_build_folder;

#endif
