/* A library of the program's that is linked to CUPTI. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

typedef int Call(long, long, long, long);
Call cuptiSubscribe, cuptiSubscribe_v2, cuptiActivityRegisterCallbacks, cuptiProfilerInitialize, cuptiGetVersion;

int subscribe(void) { return cuptiSubscribe(1, 2, 3, 4); }
int subscribe_v2(void) { return cuptiSubscribe_v2(1, 2, 3, 4); }
int activity(void) { return cuptiActivityRegisterCallbacks(1, 2, 3, 4); }
int profiler(void) { return cuptiProfilerInitialize(1, 2, 3, 4); }
int version(void) { return cuptiGetVersion(1, 2, 3, 4); }

#ifdef WITH_TABLE
Call* table[] = {cuptiSubscribe};
int from_table(void) { return table[0](1, 2, 3, 4); }
#endif

/* Only this library's own dependencies hold the function, so dlsym must know who is asking. */
int next(void) {
  Call* found = (Call*)dlsym(RTLD_NEXT, "cuptiSubscribe");
  return found != NULL ? found(1, 2, 3, 4) : -1;
}
