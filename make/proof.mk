# make coverage     the lines of lib/ that the tests run; fails under 90%
# make mutants      fails unless a test catches each fault of tests/mutants.tsv; FAULT picks by word

LEAST_COVERAGE_PERCENT = 90
COVERAGE = $(BUILD)/coverage

.PHONY: coverage mutants

coverage:
	@command -v gcovr >/dev/null || \
	    { echo "gcovr is missing; run tools/install-packages.sh --coverage" >&2; exit 1; }
	@$(MAKE) $(COVERAGE)/run-tests $(COVERAGE)/thruwall BUILD=$(COVERAGE) CFLAGS="-O2 -g --coverage"
	@find $(COVERAGE) -name '*.gcda' -delete
	@mkdir -p $(COVERAGE)/times
	@printf '%s\n' $(filter-out tests/support/%,$(TEST_SOURCES)) | xargs -P $(JOBS) -I SUITE sh -c \
	    'CK_XML_LOG_FILE_NAME=$(COVERAGE)/times/$$(echo SUITE | tr / -).xml $(COVERAGE)/run-tests SUITE'
	gcovr -j $(JOBS) --filter lib/ --sort-uncovered --print-summary --txt $(COVERAGE)/lines.txt \
	    --fail-under-line $(LEAST_COVERAGE_PERCENT) $(COVERAGE)/objects/lib

mutants:
	+@tools/mutants.sh tests/mutants.tsv "$(FAULT)"
