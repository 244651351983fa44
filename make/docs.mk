# make test-docs    run the commands of the manual, and check its links; PAGES picks some
# make pictures     the same, and renew docs/pictures from those commands

DOCS_PREFIX = $(abspath $(BUILD))/docs-prefix
AS_A_READER = PATH="$(DOCS_PREFIX)/bin:$$PATH" PKG_CONFIG_PATH="$(DOCS_PREFIX)/lib/pkgconfig" \
              LD_LIBRARY_PATH="$(DOCS_PREFIX)/lib" MAKEFLAGS= python3 -B

.PHONY: docs-prefix test-docs pictures

docs-prefix: all
	@$(MAKE) --silent install PREFIX="$(DOCS_PREFIX)" DESTDIR= LDCONFIG=

test-docs: docs-prefix
	@$(AS_A_READER) tests/docs/test_check.py --quiet
	@$(AS_A_READER) tests/docs/check.py $(PAGES)

pictures: docs-prefix
	@$(AS_A_READER) tests/docs/check.py --redraw $(PAGES)
