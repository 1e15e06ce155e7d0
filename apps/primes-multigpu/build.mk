# All but main(), which the MPI command shares.
COMMAND_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard apps/primes-multigpu/*.c)))
COMMAND_LIBS := -lgpusched_primes -lgpusched -ljansson -lm

$(BUILD)/obj/apps/primes-multigpu/%.o: INCLUDES += -Iapps/primes-multigpu
