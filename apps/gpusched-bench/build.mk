# The models link the product's own policy and lease code, which the libraries do not export.
MODEL_OBJECTS := $(call objects,$(wildcard apps/gpusched-bench/*_model.c)) \
    $(sort $(SCHEDULE_OBJECTS) $(LEASE_OBJECTS))
BENCH_OBJECTS := $(sort $(MODEL_OBJECTS) \
    $(call objects,$(wildcard apps/gpusched-bench/*.c $(if $(NVCC),apps/gpusched-bench/*.cu))))

$(BUILD)/obj/apps/gpusched-bench/%_model.c.o: INCLUDES += -Ilibsched

$(BUILD)/bin/gpusched-bench: $(BENCH_OBJECTS) $(PRIMES)
	@mkdir -p $(@D)
	$(CC) $(BENCH_OBJECTS) $(LINK) $(OPENMP) -lgpusched_primes -lgpusched -lm \
	    $(if $(NVCC),$(CUDART_LIBS)) -o $@

all: $(BUILD)/bin/gpusched-bench
