ifneq ($(HAVE_MPI),)
MPI_PROBE := $(BUILD)/helpers/mpi_probe
$(call uses_mpi,$(MPI_PROBE) $(call objects,tests/mpi/probe.c))
$(MPI_PROBE): $(call objects,tests/mpi/probe.c) $(MPI)
	@mkdir -p $(@D)
	$(CC) $< $(LINK) -lgpusched_mpi -lgpusched -o $@
test-programs: $(MPI_PROBE)
endif
