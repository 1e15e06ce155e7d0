$(eval $(call suite,run,$(wildcard tests/run/cpu_*.c) $(RUN_SUPPORT),$(CORE),-lgpusched))

ifneq ($(NVCC),)
$(eval $(call suite,simulated,$(wildcard tests/run/sim_*.c) $(RUN_SUPPORT),$(CORE) $(SIM),\
    -lgpusched $$(SIM_LIBS)))
endif

ifneq ($(and $(NVCC),$(wildcard $(CUDA_INCLUDE)nvtx3)),)
$(BUILD)/helpers/nvtx_tool.so: $(call objects,tests/run/nvtx_tool.c)
	@mkdir -p $(@D)
	$(CC) -shared $< $(LINK) -o $@
test-programs: $(BUILD)/helpers/nvtx_tool.so
endif
