# make test-package    install in a temporary folder, and use each part and the .deb
# make test-portable   the goldens of a build by clang, without SIMD

.PHONY: test-package test-portable

test-package: all
	+@CC="$(CC)" tests/package/run.sh $(BUILD)

test-portable: | $(AFTER_DEPS)
	@$(MAKE) $(BUILD)/portable/thruwall BUILD=$(BUILD)/portable CC=clang \
	    CFLAGS=-O1 CPPFLAGS="$(CPPFLAGS) -DTW_NO_SIMD"
	$(BUILD)/portable/thruwall golden check golden
