# Settings and shared rules. Each directory's build.mk says what is built there.
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
WARNINGS ?= -Wall -Wextra
OPENMP ?= -fopenmp

version_part = $(shell sed -n 's/.*define GPUSCHED_VERSION_$(1) //p' include/gpusched.h)
VERSION := $(call version_part,MAJOR).$(call version_part,MINOR).$(call version_part,PATCH)
SOVERSION := 1

# CUDA_HOME=none builds for the CPU alone.
CUDA_HOME ?= $(patsubst %/bin/nvcc,%,$(or $(shell command -v nvcc),/usr/local/cuda/bin/nvcc))
NVCC := $(wildcard $(CUDA_HOME)/bin/nvcc)
ifneq ($(NVCC),)
CUDA_INCLUDE := $(dir $(firstword $(wildcard $(CUDA_HOME)/include/cuda.h \
                                             $(CUDA_HOME)/targets/*/include/cuda.h)))
CUDA_CPPFLAGS := -DHAVE_CUDA $(if $(filter-out /usr/include/,$(CUDA_INCLUDE)),-isystem $(CUDA_INCLUDE))
# The oldest member of each major architecture: its code runs on the others.
CUDA_ARCHS ?= $(shell $(NVCC) --list-gpu-code | sed 's/sm_//' | sort -n | awk '!seen[int($$1 / 10)]++')
CUDA_ARCHS := $(CUDA_ARCHS)
GENCODE := $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
           -gencode arch=compute_$(firstword $(CUDA_ARCHS)),code=compute_$(firstword $(CUDA_ARCHS))
endif

INCLUDES = -Iinclude -D_GNU_SOURCE $(CUDA_CPPFLAGS)
COMPILE = $(INCLUDES) $(CPPFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden -pthread -MMD -MP
# Programs find our libraries beside them, in the build tree and once installed.
LINK = $(CFLAGS) $(LDFLAGS) -pthread -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib'

objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all:

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(COMPILE) $(CFLAGS) $(OPENMP) -c $< -o $@

$(BUILD)/obj/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(COMPILE) $(CXXFLAGS) -c $< -o $@

# NAME.cu, as NAME.fatbin.o, defines `const unsigned long long NAME_fatbin[]`.
$(BUILD)/obj/%.fatbin.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 -O3 -lineinfo -Iinclude $(GENCODE) $(NVCCFLAGS) -MMD -MP -MT $@ \
	    -MF $(@:.o=.d) -fatbin $< -o $(@:.o=)
	$(CUDA_HOME)/bin/bin2c --const --type longlong --name $(notdir $*)_fatbin $(@:.o=) > $(@:.o=.c)
	$(CC) -fPIC -fvisibility=hidden -c $(@:.o=.c) -o $@

# $(call library,NAME,OBJECTS,LINK FLAGS,LIBRARIES IT NEEDS). The archive holds one object whose
# hidden symbols are made local, so that it too exports only gpusched_*.
define library
$(BUILD)/lib/lib$(1).so: $(2) $(4)
	@mkdir -p $$(@D)
	$$(CC) -shared -Wl,-soname,lib$(1).so.$(SOVERSION) $(2) $$(LINK) $(3) -o $$@.$(VERSION)
	ln -sf lib$(1).so.$(VERSION) $$@.$(SOVERSION)
	ln -sf lib$(1).so.$(SOVERSION) $$@
$(BUILD)/lib/lib$(1).a: $(2)
	@mkdir -p $$(@D)
	$$(LD) -r $(2) -o $(BUILD)/obj/lib$(1).o
	objcopy --localize-hidden $(BUILD)/obj/lib$(1).o
	$$(AR) rcs $$@ $(BUILD)/obj/lib$(1).o
all: $(BUILD)/lib/lib$(1).so $(BUILD)/lib/lib$(1).a
endef

include libsched/build.mk $(wildcard libsched/*/build.mk apps/*/build.mk)
include tests/build.mk $(wildcard tests/*/build.mk)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
