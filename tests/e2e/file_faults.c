// Preloaded into pkgbuild: at call number FAULT_STEP of those that change a folder, kills it or reports a full disk.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int strikes(void) {
  static atomic_int calls;
  if (calls++ != atoi(getenv("FAULT_STEP"))) return 0;
  fputs("injected\n", stderr);
  if (strcmp(getenv("FAULT_KIND"), "kill") == 0) raise(SIGKILL);
  errno = ENOSPC;
  return 1;
}

int rename(const char* from, const char* to) {
  int (*real)(const char*, const char*) = dlsym(RTLD_NEXT, "rename");
  return strikes() ? -1 : real(from, to);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  int (*real)(int, const char*, int, const char*, int) = dlsym(RTLD_NEXT, "linkat");
  return strikes() ? -1 : real(from_folder, from, to_folder, to, flags);
}

int remove(const char* path) {
  int (*real)(const char*) = dlsym(RTLD_NEXT, "remove");
  return strikes() ? -1 : real(path);
}
