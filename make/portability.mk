# make test-package    install in a temporary folder, and use each part and the .deb
# make test-portable   clang's warnings, and the goldens of a clang build without SIMD

CLANG        ?= clang
SIMD_SOURCES  = $(shell grep -l -E 'TW_HAS_AVX2|TW_KERNEL' $(SOURCES))

.PHONY: test-package test-portable

test-package: all
	+@CC="$(CC)" tests/package/run.sh $(BUILD)

test-portable: | $(AFTER_DEPS)
	@echo "CLANG -fsyntax-only"
	@$(CLANG) -fsyntax-only $(TW_CPPFLAGS) -Itests $(TW_CFLAGS) -Werror $(SIMD_SOURCES)
	@$(MAKE) $(BUILD)/portable/thruwall BUILD=$(BUILD)/portable CC=$(CLANG) WERROR=1 \
	    CFLAGS=-O1 CPPFLAGS="$(CPPFLAGS) -DTW_NO_SIMD"
	$(BUILD)/portable/thruwall golden check golden
