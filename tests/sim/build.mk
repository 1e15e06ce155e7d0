ifneq ($(NVCC),)
SIM_OBJECTS := $(call objects,$(wildcard tests/sim/*.c tests/sim/kernels/*.c tests/sim/kernels/*.cc))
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

test-programs: $(SIM) $(BUILD)/sim/old/libcuda.so.1
endif
