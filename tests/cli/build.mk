$(eval $(call suite,number,tests/cli/number.c apps/primes-multigpu/number.c \
                           apps/primes-multigpu/duration.c))
