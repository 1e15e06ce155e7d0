# Files named cuda_*.c need the toolkit; no_cuda*.c stand in for them where there is none.
with_toolkit = $(foreach file,$(1),$(if $(filter $(if $(NVCC),no_cuda%,cuda_%),$(notdir $(file))),,$(file)))

SCHEDULE_OBJECTS := $(call objects,$(wildcard libsched/schedule/*.c))
CORE_OBJECTS := $(SCHEDULE_OBJECTS) \
    $(call objects,$(call with_toolkit,$(wildcard libsched/device/*.c libsched/run/*.c)))
CORE := $(BUILD)/lib/libgpusched.so
CORE_LIBS := $(OPENMP) -ldl -lm

$(BUILD)/obj/libsched/%.o: INCLUDES += -Ilibsched

ifneq ($(HWLOC_LIBS),)
$(CORE_OBJECTS): INCLUDES += -DHAVE_HWLOC $(shell pkg-config --cflags hwloc)
CORE_LIBS += $(HWLOC_LIBS)
endif

$(eval $(call library,gpusched,$(CORE_OBJECTS),$(CORE_LIBS)))

.PHONY: lib
lib: $(CORE) $(BUILD)/lib/libgpusched.a
