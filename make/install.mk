# make install      the command, the libraries and the manual; docs/installing.md has the variables
# make uninstall    remove them, given the same variables
# make deb          a Debian package of the same, in build/

BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR    ?= $(PREFIX)/share
MANDIR     ?= $(DATADIR)/man
DOCDIR     ?= $(DATADIR)/doc/thruwall
BASHDIR    ?= $(DATADIR)/bash-completion/completions
ZSHDIR     ?= $(DATADIR)/zsh/site-functions
LDCONFIG   ?= $(if $(DESTDIR)$(filter-out 0,$(shell id -u)),,ldconfig)

SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date +%s)

DESCRIBED := $(BUILD)/man/thruwall.1 $(BUILD)/bash/thruwall $(BUILD)/zsh/_thruwall
MANUAL    := README.md LICENSE reference/README.md reference/ratings.csv scenes/two_rooms.yaml \
             $(shell find docs examples reports/recipes -type f) $(wildcard reports/*.*)

.PHONY: install uninstall deb

all: $(DESCRIBED)

$(BUILD)/objects/packaging/%.o tidy/packaging/%: TW_CPPFLAGS += -Icli

$(BUILD)/describe: $(call objects,$(PACKAGING_SOURCES) $(filter-out cli/main.c,$(CLI_SOURCES))) \
                   $(BUILD)/libthruwall.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

# Each is the template named after its folder, with the commands in place of a marked line.
$(DESCRIBED): $(BUILD)/describe $(wildcard packaging/*.in)
	@echo "DESCRIBE $@"
	@mkdir -p $(@D)
	@$(BUILD)/describe $(notdir $(@D)) > $(@D)/commands
	@sed -e '/@COMMANDS@/{r $(@D)/commands' -e 'd;}' -e 's/@VERSION@/$(VERSION)/' \
	    -e "s/@DATE@/$$(date -u +%F -d @$(SOURCE_DATE_EPOCH))/" packaging/$(notdir $(@D)).in > $@

# Calls the given function with each mode, folder and list of files.
define for_installed
$(call $(1),755,$(BINDIR),$(BUILD)/thruwall)
$(call $(1),644,$(LIBDIR),$(BUILD)/libthruwall.a $(BUILD)/$(SHARED))
$(call $(1),644,$(INCLUDEDIR)/thruwall,$(wildcard lib/include/thruwall/*.h))
$(call $(1),644,$(MANDIR)/man1,$(BUILD)/man/thruwall.1)
$(call $(1),644,$(BASHDIR),$(BUILD)/bash/thruwall)
$(call $(1),644,$(ZSHDIR),$(BUILD)/zsh/_thruwall)
$(call $(1),755,$(DATADIR)/thruwall,examples/scan.sbatch)
$(call $(1),644,$(DATADIR)/thruwall/scenes,$(filter scenes/%,$(BUNDLED)))
$(call $(1),644,$(DATADIR)/thruwall/materials,$(filter reference/%,$(BUNDLED)))
$(call $(1),644,$(DOCDIR),packaging/copyright)
$(foreach file,$(MANUAL),$(call $(1),644,$(DOCDIR)/$(dir $(file)),$(file))$(newline))
endef

define newline


endef

put  = @install -D -m $(1) -t "$(DESTDIR)$(2)" $(3)
take = @rm -f $(foreach file,$(notdir $(3)),"$(DESTDIR)$(2)/$(file)")

install: all
	@echo "INSTALL $(DESTDIR)$(PREFIX)"
	$(call for_installed,put)
	@ln -sf $(SHARED) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	@ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libthruwall.so"
	@packaging/pkg-config.sh $(VERSION) "$(PREFIX)" "$(LIBDIR)" "$(INCLUDEDIR)" \
	    $(filter -L%,$(LDFLAGS)) $(LIBS) | \
	    install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/thruwall.pc"
	$(LDCONFIG)

# A file that someone has added to one of our folders stays.
uninstall:
	@echo "UNINSTALL $(DESTDIR)$(PREFIX)"
	$(call for_installed,take)
	$(call take,,$(LIBDIR),$(SONAME) libthruwall.so)
	$(call take,,$(LIBDIR)/pkgconfig,thruwall.pc)
	@for folder in "$(INCLUDEDIR)/thruwall" "$(DATADIR)/thruwall" "$(DOCDIR)"; do \
	    [ ! -d "$(DESTDIR)$$folder" ] || find "$(DESTDIR)$$folder" -type d -empty -delete; done
	$(LDCONFIG)

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(BUILD)/deb PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH)
	@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
