/* Stands in for libcupti.so.MAJOR: each call says which library it reached, and with what. */
#include <stdio.h>

#define MOCK(name)                                                \
  int name(long a, long b, long c, long d) {                      \
    printf("%s.%d(%ld,%ld,%ld,%ld)\n", #name, MAJOR, a, b, c, d); \
    return MAJOR;                                                 \
  }

MOCK(cuptiSubscribe)
MOCK(cuptiSubscribe_v2)
MOCK(cuptiActivityRegisterCallbacks)
MOCK(cuptiProfilerInitialize)
MOCK(cuptiGetVersion)
