ifneq ($(NVCC),)
$(eval $(call suite,simulator,tests/simulator/simulator.c,$(SIM),$$(SIM_LIBS)))
endif
