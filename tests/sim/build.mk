ifneq ($(NVCC),)
SIM_OBJECTS := $(call objects,$(filter-out %/nvml.c,$(wildcard tests/sim/*.c tests/sim/kernels/*.c \
                                                               tests/sim/kernels/*.cc)))
link_sim = $(CXX) -shared -Wl,-soname,libcuda.so.1,-z,nodelete,-Bsymbolic $^ $(LINK) \
    -lprimesieve -lm -o $@

$(SIM): $(SIM_OBJECTS)
	@mkdir -p $(@D)
	$(link_sim)
	ln -sf libcuda.so.1 $(@D)/libcuda.so

# A driver from before green contexts.
$(BUILD)/sim/old/libcuda.so.1: $(filter-out %/sim/partition.c.o,$(SIM_OBJECTS))
	@mkdir -p $(@D)
	$(link_sim)

$(BUILD)/sim/libnvidia-ml.so.1: $(call objects,tests/sim/nvml.c tests/sim/settings.c)
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-soname,libnvidia-ml.so.1,-Bsymbolic $^ $(LINK) -o $@

test-programs: $(SIM) $(BUILD)/sim/old/libcuda.so.1 $(BUILD)/sim/libnvidia-ml.so.1
endif
