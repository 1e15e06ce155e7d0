$(eval $(call suite,findings,tests/health/findings.c libsched/device/findings.c \
                             libsched/device/machine_findings.c))
