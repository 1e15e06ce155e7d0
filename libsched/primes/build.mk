PRIMES := $(BUILD)/lib/libgpusched_primes.so
PRIMES_OBJECTS := $(call objects,$(call with_toolkit,$(wildcard libsched/primes/*.c))) \
    $(if $(NVCC),$(BUILD)/obj/libsched/primes/kernels/primes.fatbin.o)
PRIMES_LIBS := -lgpusched -lprimesieve -lm

$(eval $(call library,gpusched_primes,$(PRIMES_OBJECTS),$(PRIMES_LIBS),$(CORE)))
