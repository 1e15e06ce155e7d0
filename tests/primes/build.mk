PRIMES_TEST_SOURCES := tests/primes/compare.c $(RUN_SUPPORT)
PRIMES_TEST_LIBS := -lgpusched_primes -lgpusched -lprimesieve

$(eval $(call suite,primes,tests/primes/host.c $(PRIMES_TEST_SOURCES),$(PRIMES),$(PRIMES_TEST_LIBS)))
$(eval $(call suite,gpu_primes,tests/primes/gpu.c $(PRIMES_TEST_SOURCES),$(PRIMES),\
    $(PRIMES_TEST_LIBS)))
