$(eval $(call suite,cxx,tests/bindings/wrapper.cc,$(CORE),-lgpusched -lstdc++))
