# The programs of tests/compat, for `make test`. Each sees only its release's headers, and is linked
# to today's shared library. As system headers, those frozen copies are kept from clang-tidy.

COMPAT_SOURCES  := $(wildcard tests/compat/*/program.c)
COMPAT_PROGRAMS := $(COMPAT_SOURCES:tests/compat/%/program.c=$(BUILD)/compat-%)
SOURCES         += $(COMPAT_SOURCES)

$(call objects,$(COMPAT_SOURCES)) $(COMPAT_SOURCES:%=$(BUILD)/tidy/%.ok): \
    TW_CPPFLAGS = -D_GNU_SOURCE -isystem $(<D)/include

$(COMPAT_PROGRAMS): $(BUILD)/compat-%: $(call objects,tests/compat/%/program.c) $(BUILD)/libthruwall.so
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -Wl,--disable-new-dtags,-rpath,'$$ORIGIN' -o $@
