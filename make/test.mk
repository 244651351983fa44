# make test         run the goldens and the tests; SUITE=dsp picks those under tests/dsp
# make sanitize     the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make tsan         the suites that start threads, under ThreadSanitizer
# make test-slurm   a scan under GNU parallel and a one-node Slurm; needs root

THREADED := tests/api/test_voices.c tests/api/test_detector.c tests/base/test_workers.c

.PHONY: test test-slurm sanitize tsan

$(BUILD)/objects/tests/%.o tidy/tests/%: TW_CPPFLAGS += -Itests

$(BUILD)/run-tests: $(call objects,$(TEST_SOURCES)) $(BUILD)/libthruwall.a \
                    | $(BUILD)/engine $(BUILD)/libthruwall.so
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs check) $(LIBS) -o $@

test: $(BUILD)/run-tests $(BUILD)/thruwall
	$(if $(SUITE),,$(BUILD)/thruwall golden check golden)
	$(BUILD)/run-tests $(SUITE)

test-slurm: $(BUILD)/thruwall
	tests/slurm/run.sh $(BUILD)/thruwall

sanitize:
	@$(MAKE) test BUILD=$(BUILD)/sanitize \
	    CFLAGS="-O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"

# Older ThreadSanitizers cannot map their memory where the kernel randomises addresses widely.
tsan:
	@$(MAKE) $(BUILD)/tsan/run-tests $(BUILD)/tsan/thruwall BUILD=$(BUILD)/tsan \
	    CFLAGS="-O1 -g -fsanitize=thread" \
	    TEST_SOURCES="$(wildcard tests/support/*.c) $(THREADED)"
	TSAN_OPTIONS=halt_on_error=1 $(shell setarch -R true 2>/dev/null && echo setarch -R) \
	    $(BUILD)/tsan/run-tests
