# install, uninstall and dist. Each build.mk adds its commands to PROGRAMS.
PREFIX ?= /usr/local
TO := $(DESTDIR)$(PREFIX)
PUBLIC_HEADERS := $(filter-out $(if $(HAVE_MPI),,%_mpi.h),$(wildcard include/*))
package_of = $(subst _,-,$(1))

fill_in = sed -e 's|@PREFIX@|$(subst $(space),\\ ,$(PREFIX))|' -e 's|@VERSION@|$(VERSION)|' \
    -e 's|@CORE_LIBS@|$(CORE_LIBS) -pthread|' -e 's|@LIBRARIES@|$(LIBRARIES)|'
space := $() $()

define install_template
$(fill_in) libsched/install/$(1).in > "$(TO)/lib/$(2)/$(1)"
chmod 644 "$(TO)/lib/$(2)/$(1)"

endef

define install_library
install -m 644 $(BUILD)/lib/lib$(1).a $(BUILD)/lib/lib$(1).so.$(VERSION) "$(TO)/lib"
ln -sf lib$(1).so.$(VERSION) "$(TO)/lib/lib$(1).so.$(SOVERSION)"
ln -sf lib$(1).so.$(SOVERSION) "$(TO)/lib/lib$(1).so"
$(call install_template,$(call package_of,$(1)).pc,pkgconfig)
endef

.PHONY: install uninstall dist
install: all
	@case "$(PREFIX)" in /*) ;; *) echo "PREFIX must be an absolute path" >&2; exit 1 ;; esac
	umask 022 && mkdir -p "$(TO)/bin" "$(TO)/include" "$(TO)/lib/pkgconfig" "$(TO)/lib/cmake/gpusched"
	install $(sort $(PROGRAMS) $(BUILD)/bin/primes-multigpu) "$(TO)/bin"
	install -m 644 $(PUBLIC_HEADERS) "$(TO)/include"
	$(foreach name,$(LIBRARIES),$(call install_library,$(name)))
	$(call install_template,gpuschedConfig.cmake,cmake/gpusched)
	$(call install_template,gpuschedConfigVersion.cmake,cmake/gpusched)
	install -D -m 644 doc/primes-multigpu.1 "$(TO)/share/man/man1/primes-multigpu.1"
	install -D -m 644 apps/primes-multigpu/primes-multigpu.bash \
	    "$(TO)/share/bash-completion/completions/primes-multigpu"
	$(refresh_loader)

# The loader finds libraries in /usr/local/lib only through its cache.
refresh_loader = $(if $(DESTDIR)$(filter-out /usr /usr/local,$(PREFIX)),,-ldconfig)

# It names every file that any configuration installs, and needs no build directory.
ALL_LIBRARIES := $(basename $(notdir $(wildcard include/*.h)))
INSTALLED := bin/primes-multigpu bin/primes-multigpu-mpi $(wildcard include/*) \
    $(foreach name,$(ALL_LIBRARIES),lib/pkgconfig/$(call package_of,$(name)).pc \
        $(addprefix lib/lib$(name).,a so so.$(SOVERSION) so.$(VERSION))) \
    lib/cmake/gpusched/gpuschedConfig.cmake lib/cmake/gpusched/gpuschedConfigVersion.cmake \
    share/man/man1/primes-multigpu.1 share/bash-completion/completions/primes-multigpu

uninstall:
	rm -f $(foreach file,$(INSTALLED),"$(TO)/$(file)")
	[ ! -d "$(TO)/lib/cmake/gpusched" ] || rmdir "$(TO)/lib/cmake/gpusched"
	$(refresh_loader)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gpusched-$(VERSION)/ -o $(BUILD)/gpusched-$(VERSION).tar.gz HEAD
