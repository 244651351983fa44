# make lint         clang-format, clang-tidy, shellcheck, flake8 and mypy
# make format       mend what clang-format finds

SCRIPTS        := $(wildcard .ci/run tools/*.sh tests/slurm/*.sh examples/*.sbatch)
SCRIPTS        += $(wildcard packaging/*.sh packaging/bash.in tests/package/*.sh)
PYTHON_SCRIPTS := $(wildcard tests/*/*.py)

.PHONY: lint format

lint: $(addprefix tidy/,$(SOURCES))
	clang-format --dry-run --Werror $(SOURCES) $(HEADERS)
	shellcheck $(SCRIPTS)
	flake8 --max-line-length 100 $(PYTHON_SCRIPTS)
	mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SCRIPTS)

# clang-tidy also gives clang's own warnings, for the files that test-portable does not build.
tidy/%: % | $(AFTER_DEPS)
	@echo "TIDY $<"
	@found=$$(clang-tidy --quiet $< -- -std=c11 $(WARNINGS) $(TW_CPPFLAGS) 2>&1) || \
	    { echo "$$found"; exit 1; }

format:
	@clang-format -i $(SOURCES) $(HEADERS)
