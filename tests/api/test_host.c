/* The library within a host that has its own use for FFTW and for signals. */
#include "base/program.h"
#include "support/command.h"

#include <thruwall/thruwall.h>

#include <errno.h>
#include <fftw3.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool is_done;

/* The transform of a constant is its sum. */
static void *plan_transforms(void *wrong)
{
    enum { MAX_SIZE = 128 };
    double *samples = fftw_alloc_real(MAX_SIZE + 2);
    float *floats = fftwf_alloc_real(MAX_SIZE + 2);
    for (int size = 2; !is_done; size = size % MAX_SIZE + 2) {
        fftw_plan plan = fftw_plan_dft_r2c_1d(size, samples, (void *)samples, FFTW_ESTIMATE);
        fftwf_plan single = fftwf_plan_dft_r2c_1d(size, floats, (void *)floats, FFTW_ESTIMATE);
        for (int n = 0; n < size; n++)
            samples[n] = floats[n] = 1;
        fftw_execute(plan);
        fftwf_execute(single);
        *(int *)wrong += (int)(samples[0] + 0.5) != size || (int)(floats[0] + 0.5F) != size;
        fftw_destroy_plan(plan);
        fftwf_destroy_plan(single);
        usleep(100); /* the lock is not fair, and the other thread would starve */
    }
    fftw_free(samples);
    fftwf_free(floats);
    return NULL;
}

TEST(a_host_plans_transforms_while_detectors_are_created)
{
    pthread_t planner;
    int wrong = 0;
    ck_assert_int_eq(pthread_create(&planner, NULL, plan_transforms, &wrong), 0);
    tw_live_detector_options options = tw_live_detector_defaults();
    for (int i = 0; i < 2; i++) {
        tw_live_detector *detector = NULL;
        options.rate_hz = 16000 + 8000 * i;
        assert_ok(tw_live_detector_create(&options, &detector, &test_error));
        tw_live_detector_destroy(detector);
    }
    is_done = true;
    pthread_join(planner, NULL);
    ck_assert_int_eq(wrong, 0);
}

static void reap_all(int number)
{
    (void)number;
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

/* Its streams are closed, so only its status and its reason are of use. */
static tw_program run_script(const char *script)
{
    tw_program shell = {0};
    ck_assert(tw_program_find(&shell, "sh"));
    assert_ok(tw_program_open(&shell, &test_error));
    assert_ok(tw_program_run(&shell, (const char *[]){"sh", "-c", script, NULL}, &test_error));
    tw_program_close(&shell);
    return shell;
}

TEST_LOOP(a_programs_status_is_known_whatever_the_host_does_with_its_children, i, 3)
{
    const struct sigaction habits[] = {{.sa_handler = SIG_IGN},
                                       {.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT},
                                       {.sa_handler = reap_all}};
    ck_assert_int_eq(sigaction(SIGCHLD, &habits[i], NULL), 0);
    ck_assert_int_eq(run_script("exit 0").wait_status, 0);
    ck_assert_int_eq(run_script("exit 7").wait_status, W_EXITCODE(7, 0));
    ck_assert_str_eq(run_script("kill -KILL $$").reason, "Killed");

    struct sigaction after;
    ck_assert_int_eq(sigaction(SIGCHLD, NULL, &after), 0);
    ck_assert(after.sa_handler == habits[i].sa_handler);
}

TEST(the_hosts_blocked_signals_stay_its_own)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    ck_assert_int_eq(pthread_sigmask(SIG_SETMASK, &blocked, NULL), 0);
    ck_assert_str_eq(run_script("kill -TERM $$").reason, "Terminated");
    ck_assert_int_eq(pthread_sigmask(SIG_SETMASK, NULL, &blocked), 0);
    ck_assert(sigismember(&blocked, SIGTERM) && !sigismember(&blocked, SIGINT));
}

TEST(the_hosts_children_are_left_for_it_and_ours_are_not)
{
    pid_t own = fork();
    if (own == 0)
        _exit(0);
    run_script("exit 0");
    ck_assert_int_eq(wait(NULL), own);
    ck_assert_int_eq(wait(NULL), -1);
}

TEST(the_command_plots_when_its_parent_ignores_children)
{
    assert_exit(
        run_shell("env --ignore-signal=CHLD '%s' trace booth --plot a.svg", build_path("thruwall")),
        0, "");
    assert_contains(read_file("a.svg", NULL), "</svg>");
}
