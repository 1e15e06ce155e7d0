$(BUILD)/obj/tests/schedule/%.o: INCLUDES += -Iapps
$(eval $(call suite,schedule,$(wildcard tests/schedule/*.c),$(MODEL_OBJECTS)))
