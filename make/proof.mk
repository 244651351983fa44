# make coverage     the lines of lib/ that the tests run; fails under 90%
# make mutants      fails unless a test catches each fault of tests/mutants.tsv; FAULT picks by word

LEAST_COVERAGE_PERCENT = 90
COVERAGE = $(BUILD)/coverage

.PHONY: coverage mutants

coverage: | $(AFTER_DEPS)
	@[ ! -d $(COVERAGE) ] || find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) run-suites BUILD=$(COVERAGE) ASSERTIONS=on CFLAGS="-O2 -g --coverage"
	gcovr -j $(JOBS) --filter lib/ --sort-uncovered --print-summary --txt $(COVERAGE)/lines.txt \
	    --fail-under-line $(LEAST_COVERAGE_PERCENT) $(COVERAGE)/objects/lib

mutants:
	+@tools/mutants.sh tests/mutants.tsv "$(FAULT)"
