// Preloaded into pkgbuild. Counts the calls with which it, or a worker of its own, changes a file or first waits for a
// child, and at call number SIGNAL_STEP sends SIGNAL_NUMBER to the first process. SIGNAL_STATE names a file of zeros.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
  atomic_int calls;
  atomic_int first_process;
}* shared;

__attribute__((constructor)) static void attach(void) {
  if (strcmp(program_invocation_short_name, "pkgbuild") != 0) return;
  const int file = open(getenv("SIGNAL_STATE"), O_RDWR);
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  int nobody = 0;
  atomic_compare_exchange_strong(&shared->first_process, &nobody, getpid());
}

static void count(void) {
  if (shared == NULL || shared->calls++ != atoi(getenv("SIGNAL_STEP"))) return;
  const int number = atoi(getenv("SIGNAL_NUMBER"));
  kill(shared->first_process, number);
  // Otherwise a worker would clean up after itself.
  if (number == SIGKILL) raise(SIGKILL);
}

#define COUNTED(result, name, parameters, arguments)    \
  result name parameters {                              \
    result(*real) parameters = dlsym(RTLD_NEXT, #name); \
    count();                                            \
    return real arguments;                              \
  }

COUNTED(int, mkdir, (const char* path, mode_t mode), (path, mode))
COUNTED(int, rename, (const char* from, const char* to), (from, to))
COUNTED(int, link, (const char* from, const char* to), (from, to))
COUNTED(int, linkat, (int at, const char* from, int to_at, const char* to, int flags), (at, from, to_at, to, flags))
COUNTED(int, remove, (const char* path), (path))
COUNTED(int, unlink, (const char* path), (path))
COUNTED(int, unlinkat, (int at, const char* path, int flags), (at, path, flags))
COUNTED(ssize_t, write, (int file, const void* bytes, size_t size), (file, bytes, size))

pid_t waitpid(pid_t child, int* status, int options) {
  static _Thread_local pid_t last;
  pid_t (*real)(pid_t, int*, int) = dlsym(RTLD_NEXT, "waitpid");
  if (child != last) count();
  last = child;
  return real(child, status, options);
}
