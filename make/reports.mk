# make reports         write the pages and plots in reports/; REPORTS=league picks one
# make check-reports   fail if a report's numbers are no longer the program's

REPORTS := $(sort $(basename $(notdir $(wildcard reports/recipes/*.txt))))

.PHONY: reports check-reports

# One at a time, so that none disturbs another's timings.
reports: $(BUILD)/thruwall
	@for name in $(REPORTS); do tools/report.py write $< $$name || exit; done

check-reports: $(BUILD)/thruwall
	@status=0; for name in $(REPORTS); do tools/report.py check $< $$name || status=1; done; exit $$status
