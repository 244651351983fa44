# make test-package    install in a temporary folder, and use each part and the .deb
# make test-portable   the goldens of a build by clang, without SIMD, and without FMA in libm
# make test-cpp        the public headers from C++; test-portable includes it

.PHONY: test-package test-no-assertions test-portable test-cpp

# What users run never stops on an assertion. tests/base/test_assertions.c checks the converse.
test-no-assertions: $(BUILD)/thruwall $(BUILD)/libthruwall.a $(BUILD)/libthruwall.so
	@for file in $^; do \
	    symbols=$$(readelf --wide --symbols $$file) || exit; \
	    case $$symbols in *__assert_fail*) echo "$$file was built with assertions"; exit 1;; esac; \
	done

test-package: all test-no-assertions
	+@CC="$(CC)" tests/package/run.sh $(BUILD)

test-cpp: $(BUILD)/libthruwall.a
	@echo "CXX tests/api/from_cpp.cpp"
	@clang++ -std=c++11 -Wall -Wextra -Wpedantic -Wold-style-cast -Werror \
	    -Ilib/include $(LDFLAGS) tests/api/from_cpp.cpp $< $(LIBS) -o $(BUILD)/from-cpp
	$(BUILD)/from-cpp

test-portable: test-cpp | $(AFTER_DEPS)
	@$(MAKE) $(BUILD)/portable/thruwall BUILD=$(BUILD)/portable CC=clang \
	    CFLAGS=-O1 CPPFLAGS="$(CPPFLAGS) -DTW_NO_SIMD"
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F $(BUILD)/portable/thruwall golden check golden
