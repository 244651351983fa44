# make bench        the benchmarks, beside each peer that is installed; SUITE picks by name

ifdef STEAMAUDIO_DIR
STEAM_FLAGS = -DHAS_STEAM_AUDIO -isystem $(STEAMAUDIO_DIR)/include
STEAM_LIBS  = -L$(STEAMAUDIO_DIR)/lib/linux-x64 -Wl,-rpath,$(STEAMAUDIO_DIR)/lib/linux-x64 -lphonon
endif

.PHONY: bench

$(BUILD)/run-bench: $(call objects,$(BENCH_SOURCES)) $(BUILD)/libthruwall.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(STEAM_LIBS) -o $@

# Built anew each time, because the peers that the environment names are compiled in.
$(call objects,$(BENCH_SOURCES)): always
$(BUILD)/objects/tests/bench/%.o tidy/tests/bench/%: TW_CPPFLAGS += -Itests $(STEAM_FLAGS)

# Its headers need the flags that its library was built with. They are not for the linker, where
# fast-math would change the whole process.
$(BUILD)/roomacousticpp-btm: tests/bench/peers/roomacousticpp_btm.cpp
	@echo "CXX $<"
	@mkdir -p $(@D)
	@$(CXX) -std=c++20 -O3 -I$(ROOMACOUSTICPP_DIR)/include $(ROOMACOUSTICPP_FLAGS) \
	    -fno-access-control -c $< -o $@.o
	@$(CXX) $@.o -L$(ROOMACOUSTICPP_DIR)/lib -lroomacousticpp -Wl,--gc-sections -pthread -o $@

# Its engine is all in headers, so the driver takes the flags of its single-precision CPU build.
PFFDTD_FLAGS ?= -O3
$(BUILD)/pffdtd-room: tests/bench/peers/pffdtd_room.c always
	@echo "CC $<"
	@mkdir -p $(@D)
	@$(CC) -std=c99 $(PFFDTD_FLAGS) -fopenmp -DPRECISION=1 -isystem $(PFFDTD_DIR)/c_cuda $< \
	    $$(pkg-config --cflags --libs hdf5) -lm -o $@

bench: $(if $(PFFDTD_DIR),$(BUILD)/pffdtd-room)
bench: $(if $(ROOMACOUSTICPP_DIR),$(BUILD)/roomacousticpp-btm)
bench: $(BUILD)/run-bench $(BUILD)/thruwall
	@$(BUILD)/run-bench $(SUITE)
