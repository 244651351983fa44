# make test         the suites, goldens and fuzz seeds, on all cores, with assertions on;
#                   SUITE=dsp picks the suites whose path holds that word, and TEST=name one test
# make sanitize     the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make tsan         the suites that start threads, under ThreadSanitizer
# make test-slurm   a scan under GNU parallel and a one-node Slurm; needs root

SUITES   := $(filter-out tests/support/%,$(TEST_SOURCES))
THREADED := tests/api/test_voices.c tests/api/test_detector.c tests/base/test_workers.c \
            tests/wave/test_wave_threads.c

# Longest first, so that no core is left alone with a long suite at the end.
SLOW := $(patsubst %,tests/%.c,cli/test_compare_edges cli/test_check render/test_reverb \
          cli/test_golden cli/test_trial golden/test_recorded cli/test_limits cli/test_scan \
          measure/test_measure detect/test_whitened cli/test_detect propagation/test_screens)

PICKED := $(foreach file,$(SUITES),$(if $(findstring $(or $(SUITE),tests/),$(file)),$(file)))
ifneq ($(TEST),)
PICKED := $(shell grep -lE '^TEST(_LOOP)?\W$(TEST)\W' /dev/null $(PICKED))
endif
PICKED := $(foreach file,$(SLOW),$(filter $(file),$(PICKED))) $(filter-out $(SLOW),$(PICKED))

# $(call if_used,PATTERN,PROGRAMS) gives the programs if the text of a picked suite has the pattern.
if_used = $(if $(shell grep -lE '$(1)' /dev/null $(PICKED)),$(2))

.PHONY: test test-slurm sanitize tsan run-suites suite-programs

test: | $(AFTER_DEPS)
	@$(MAKE) run-suites BUILD=$(BUILD)/test ASSERTIONS=on

sanitize: | $(AFTER_DEPS)
	@$(MAKE) run-suites BUILD=$(BUILD)/sanitize ASSERTIONS=on \
	    CFLAGS="-O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"

# Older ThreadSanitizers cannot map their memory where the kernel randomises addresses widely.
tsan: | $(AFTER_DEPS)
	@TSAN_OPTIONS=halt_on_error=1 $(MAKE) run-suites BUILD=$(BUILD)/tsan ASSERTIONS=on \
	    CFLAGS="-O1 -g -fsanitize=thread" SUITES="$(THREADED)" \
	    RUN_UNDER="$(shell setarch -R true 2>/dev/null && echo setarch -R)"

test-slurm: $(BUILD)/thruwall
	tests/slurm/run.sh $(BUILD)/thruwall

# The rest is what those targets make within their own build folders.

run-suites: suite-programs
	@JOBS=$(JOBS) $(RUN_UNDER) $(BUILD)/run-tests $(TEST)

suite-programs: $(BUILD)/run-tests \
                $(call if_used,support/(command|scenes)\.h,$(BUILD)/thruwall) \
                $(call if_used,"engine",$(BUILD)/engine) \
                $(call if_used,libthruwall\.so,$(BUILD)/libthruwall.so) \
                $(call if_used,"replay-,$(REPLAYS)) \
                $(call if_used,"compat-,$(COMPAT_PROGRAMS))

$(BUILD)/objects/tests/%.o tidy/tests/%: TW_CPPFLAGS += -Itests

# Rewritten only when the choice changes, which links the runner again.
$(BUILD)/picked-suites: always
	$(if $(strip $(PICKED)),,$(error No test matches$(if $(SUITE), SUITE=$(SUITE))$(if $(TEST), TEST=$(TEST))))
	@mkdir -p $(@D)
	@echo $(PICKED) | cmp -s - $@ || echo $(PICKED) > $@

$(BUILD)/run-tests: $(BUILD)/picked-suites $(call objects,$(filter tests/support/%,$(TEST_SOURCES))) \
                    $(call objects,$(PICKED)) $(BUILD)/libthruwall.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter-out $<,$^) $(shell pkg-config --libs check) $(LIBS) -o $@
