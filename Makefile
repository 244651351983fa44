# make              the command and the library, in build/
# make deps         install the Debian packages that are missing
# make demo         check the bundled booth, and keep its audio and plots
# make test         run the goldens and the tests; SUITE=dsp picks those under tests/dsp
# make sanitize     the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make reports      write the pages and plots in reports/; REPORTS=league picks one
# make check-reports   fail if a report's numbers are no longer the program's
# make bench        the benchmarks, beside each peer that is installed; SUITE picks by name
# make tsan         the suites that start threads, under ThreadSanitizer
# make test-slurm   a scan under GNU parallel and a one-node Slurm; needs root
# make lint         clang-format, clang-tidy, shellcheck, flake8 and mypy
# make install      honours PREFIX and DESTDIR

BUILD  ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
JOBS   ?= $(shell nproc)

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(JOBS) --no-print-directory
endif

# Expanded when a recipe runs, so that `make deps test` sees what `deps` has just installed.
PACKAGES    = fftw3 fftw3f sndfile yaml-0.1 assimp soxr jansson libmysofa libcerf nettle libpng
EMBREE      = $(shell $(CC) $(CPPFLAGS) -E -include embree4/rtcore.h -x c /dev/null \
                >/dev/null 2>&1 && echo 4 || echo 3)
LIBS        = $(shell pkg-config --libs $(PACKAGES)) -lembree$(EMBREE) -lcsv -lm -pthread
WARNINGS    = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla -Wundef \
              -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wcast-qual -Wwrite-strings
TW_CPPFLAGS = -D_GNU_SOURCE -Ilib -Ilib/include $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS)
TW_CFLAGS   = -std=c11 -ffp-contract=off -fvisibility=hidden -fPIC -pthread \
              $(WARNINGS) $(if $(WERROR),-Werror) $(CFLAGS)

ifdef STEAMAUDIO_DIR
STEAM_FLAGS = -DHAS_STEAM_AUDIO -isystem $(STEAMAUDIO_DIR)/include
STEAM_LIBS  = -L$(STEAMAUDIO_DIR)/lib/linux-x64 -Wl,-rpath,$(STEAMAUDIO_DIR)/lib/linux-x64 -lphonon
endif

LIB_SOURCES  := $(sort $(wildcard lib/*/*.c))
CLI_SOURCES  := $(sort $(wildcard cli/*.c))
TEST_SOURCES := $(sort $(wildcard tests/support/*.c tests/*/test_*.c))
BENCH_SOURCES := $(sort $(wildcard tests/bench/*.c))
SOURCES      := $(BENCH_SOURCES) $(LIB_SOURCES) $(CLI_SOURCES) $(TEST_SOURCES) examples/engine.c
THREADED     := tests/api/test_voices.c tests/api/test_detector.c tests/base/test_workers.c
HEADERS      := $(sort $(wildcard lib/*/*.h lib/include/thruwall/*.h cli/*.h tests/*/*.h))
SCRIPTS      := $(wildcard .ci/run tools/*.sh tests/slurm/*.sh examples/*.sbatch)
PYTHON_SCRIPTS := $(wildcard tests/bench/*.py)
BUNDLED      := $(sort $(wildcard scenes/*.yaml reference/materials/*.csv))
REPORTS      := $(sort $(basename $(notdir $(wildcard reports/recipes/*.txt))))

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
ifneq ($(filter deps,$(MAKECMDGOALS)),)
AFTER_DEPS := deps
endif

.PHONY: reports check-reports
.PHONY: always bench all deps demo test test-slurm sanitize tsan lint format libs install uninstall clean
.DELETE_ON_ERROR:

all: $(BUILD)/thruwall $(BUILD)/libthruwall.a $(BUILD)/engine

deps:
	@tools/install-packages.sh $(if $(LINT),--lint)

$(BUILD)/objects/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(TW_CPPFLAGS) $(TW_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/objects/tests/%.o tidy/tests/%: TW_CPPFLAGS += -Itests

$(BUILD)/bundled.c: tools/embed.sh $(BUNDLED)
	@mkdir -p $(@D)
	@tools/embed.sh $(BUNDLED) > $@

$(BUILD)/libthruwall.a: $(call objects,$(LIB_SOURCES) $(BUILD)/bundled.c)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/thruwall: $(call objects,$(CLI_SOURCES)) $(BUILD)/libthruwall.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/engine: $(call objects,examples/engine.c) $(BUILD)/libthruwall.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/run-tests: $(call objects,$(TEST_SOURCES)) $(BUILD)/libthruwall.a | $(BUILD)/engine
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs check) $(LIBS) -o $@

$(BUILD)/run-bench: $(call objects,$(BENCH_SOURCES)) $(BUILD)/libthruwall.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(STEAM_LIBS) -o $@

# Built anew each time, because the peers that the environment names are compiled in.
$(call objects,$(BENCH_SOURCES)): always
$(BUILD)/objects/tests/bench/%.o tidy/tests/bench/%: TW_CPPFLAGS += -Itests $(STEAM_FLAGS)

# Its headers need the flags that its library was built with. They are not for the linker, where
# fast-math would change the whole process.
$(BUILD)/roomacousticpp-btm: tests/bench/peers/roomacousticpp_btm.cpp
	@echo "CXX $<"
	@mkdir -p $(@D)
	@$(CXX) -std=c++20 -O3 -I$(ROOMACOUSTICPP_DIR)/include $(ROOMACOUSTICPP_FLAGS) \
	    -fno-access-control -c $< -o $@.o
	@$(CXX) $@.o -L$(ROOMACOUSTICPP_DIR)/lib -lroomacousticpp -Wl,--gc-sections -pthread -o $@

bench: $(if $(ROOMACOUSTICPP_DIR),$(BUILD)/roomacousticpp-btm)
bench: $(BUILD)/run-bench $(BUILD)/thruwall
	@$(BUILD)/run-bench $(SUITE)

# One at a time, so that none disturbs another's timings.
reports: $(BUILD)/thruwall
	@for name in $(REPORTS); do tools/report.sh write $< $$name || exit; done

check-reports: $(BUILD)/thruwall
	@status=0; for name in $(REPORTS); do tools/report.sh check $< $$name || status=1; done; exit $$status

demo: $(BUILD)/thruwall
	$(BUILD)/thruwall check booth --out $(BUILD)/demo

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
	@$(MAKE) $(BUILD)/tsan/run-tests BUILD=$(BUILD)/tsan CFLAGS="-O1 -g -fsanitize=thread" \
	    TEST_SOURCES="$(wildcard tests/support/*.c) $(THREADED)"
	TSAN_OPTIONS=halt_on_error=1 $(shell setarch -R true 2>/dev/null && echo setarch -R) \
	    $(BUILD)/tsan/run-tests

lint: $(addprefix tidy/,$(SOURCES))
	clang-format --dry-run --Werror $(SOURCES) $(HEADERS)
	shellcheck $(SCRIPTS)
	flake8 --max-line-length 100 $(PYTHON_SCRIPTS)
	mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SCRIPTS)

tidy/%: % | $(AFTER_DEPS)
	@echo "TIDY $<"
	@found=$$(clang-tidy --quiet $< -- -std=c11 $(TW_CPPFLAGS) 2>&1) || { echo "$$found"; exit 1; }

format:
	@clang-format -i $(SOURCES) $(HEADERS)

libs:
	@echo $(LIBS)

install: all
	install -D -m 755 $(BUILD)/thruwall "$(DESTDIR)$(PREFIX)/bin/thruwall"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(BUILD)/libthruwall.a
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/thruwall" lib/include/thruwall/*.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/thruwall/scenes" scenes/*.yaml
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/thruwall" examples/scan.sbatch

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/thruwall" "$(DESTDIR)$(PREFIX)/lib/libthruwall.a"
	rm -rf "$(DESTDIR)$(PREFIX)/include/thruwall" "$(DESTDIR)$(PREFIX)/share/thruwall"

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(SOURCES)))
