// Preloaded into pkgbuild. Its first child sends SIGTERM to both of them just before it leaves their process group, as
// a signal to that group would at this moment.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

pid_t setsid(void) {
  if (strcmp(program_invocation_short_name, "pkgbuild") == 0) {
    kill(getppid(), SIGTERM);
    kill(getpid(), SIGTERM);
  }
  return (pid_t)syscall(SYS_setsid);
}
