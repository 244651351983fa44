# make install      honours PREFIX and DESTDIR

.PHONY: install uninstall

install: all
	install -D -m 755 $(BUILD)/thruwall "$(DESTDIR)$(PREFIX)/bin/thruwall"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(BUILD)/libthruwall.a
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/thruwall" lib/include/thruwall/*.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/thruwall/scenes" scenes/*.yaml
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/thruwall" examples/scan.sbatch

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/thruwall" "$(DESTDIR)$(PREFIX)/lib/libthruwall.a"
	rm -rf "$(DESTDIR)$(PREFIX)/include/thruwall" "$(DESTDIR)$(PREFIX)/share/thruwall"
