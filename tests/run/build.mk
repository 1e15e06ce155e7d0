$(eval $(call suite,run,$(wildcard tests/run/cpu_*.c) $(RUN_SUPPORT),$(CORE),-lgpusched))

ifneq ($(NVCC),)
$(eval $(call suite,simulated,$(wildcard tests/run/sim_*.c) $(RUN_SUPPORT),$(CORE) $(SIM),\
    -lgpusched $$(SIM_LIBS)))
endif
