# make test-package    install in a temporary folder, and use each part and the .deb
# make test-portable   the goldens of a build by clang, without SIMD
# make test-cpp        the public headers from C++; test-portable includes it

.PHONY: test-package test-portable test-cpp

test-package: all
	+@CC="$(CC)" tests/package/run.sh $(BUILD)

test-cpp: $(BUILD)/libthruwall.a
	@echo "CXX tests/api/from_cpp.cpp"
	@clang++ -std=c++11 -Wall -Wextra -Wpedantic -Wold-style-cast -Werror \
	    -Ilib/include $(LDFLAGS) tests/api/from_cpp.cpp $< $(LIBS) -o $(BUILD)/from-cpp
	$(BUILD)/from-cpp

test-portable: test-cpp | $(AFTER_DEPS)
	@$(MAKE) $(BUILD)/portable/thruwall BUILD=$(BUILD)/portable CC=clang \
	    CFLAGS=-O1 CPPFLAGS="$(CPPFLAGS) -DTW_NO_SIMD"
	$(BUILD)/portable/thruwall golden check golden
