# make fuzz         each fuzz target for FUZZ_SECONDS; FUZZ=scene picks one
# make fuzz-seeds   run each once on its seeds, with any compiler; part of `make test`

FUZZ_SOURCES := $(filter-out $(TEST_SOURCES),$(sort $(wildcard tests/fuzz/*.c)))
SOURCES      += $(FUZZ_SOURCES)
FUZZ_TARGETS := $(sort $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c)))
FUZZ         := $(FUZZ_TARGETS)
REPLAYS      := $(FUZZ_TARGETS:%=$(BUILD)/replay-%)
FUZZ_SECONDS ?= 600
FUZZ_BUILD   := $(BUILD)/fuzz
FUZZ_CFLAGS  := -O1 -g -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow \
                -fno-sanitize-recover=all -DTW_ARENA_BLOCK_BYTES=0

# The calls that tests/fuzz/fence.c stands in for.
FENCED := fopen open mkstemp stat json_load_file mysofa_load posix_spawn

FUZZ_PARTS = $(call objects,tests/fuzz/fuzz_%.c $(addprefix tests/fuzz/,bundled.c fence.c harness.c scenes.c) \
               $(filter-out cli/main.c,$(CLI_SOURCES))) $(BUILD)/libthruwall.a
FUZZ_LINK  = $(CC) $(CFLAGS) $(FENCED:%=-Wl,--wrap=%) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/fuzz-mesh $(BUILD)/replay-mesh: FENCED += aiImportFileExWithProperties

.PHONY: fuzz fuzz-seeds fuzz-targets
.SECONDARY: $(call objects,$(FUZZ_SOURCES))

$(BUILD)/objects/tests/fuzz/%.o tidy/tests/fuzz/%: TW_CPPFLAGS += -Itests -Icli

$(BUILD)/fuzz-%: $(call objects,tests/fuzz/mutator.c) $(FUZZ_PARTS)
	@echo "LINK $@"
	@$(FUZZ_LINK) -fsanitize=fuzzer

$(BUILD)/replay-%: $(call objects,tests/fuzz/replay.c) $(FUZZ_PARTS)
	@echo "LINK $@"
	@$(FUZZ_LINK)

fuzz-seeds: | $(AFTER_DEPS)
	@$(MAKE) test SUITE=tests/fuzz/

fuzz-targets: | $(AFTER_DEPS)
	@$(MAKE) $(FUZZ:%=$(FUZZ_BUILD)/fuzz-%) BUILD=$(FUZZ_BUILD) ASSERTIONS=on CC=clang \
	    CFLAGS="$(FUZZ_CFLAGS)"

fuzz: $(FUZZ:%=fuzz/%)

fuzz/%: fuzz-targets
	@tools/fuzz.sh $(FUZZ_BUILD) $* $(FUZZ_SECONDS)
