/* refuse ERRNO CALLS COMMAND...: runs a command as on a file system that refuses some calls.
 * CALLS is `flush`, `chmod`, or `nameless` for files made with O_TMPFILE. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Makes `call` fail with `error` if its `argument` has all of `flags`. */
static void refuse(unsigned call, unsigned argument, unsigned flags, unsigned error) {
  const unsigned low_half = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0;
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument + low_half),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, flags),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, flags, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) {
    perror("seccomp");
    exit(3);
  }
}

int main(int count, char **words) {
  if (count < 4) return 3;
  const unsigned error = !strcmp(words[1], "EINVAL")    ? EINVAL
                         : !strcmp(words[1], "ENOTSUP") ? ENOTSUP
                         : !strcmp(words[1], "EPERM")   ? EPERM
                                                        : EIO;
  if (!strcmp(words[2], "flush")) {
    refuse(SYS_fsync, 0, 0, error);
    refuse(SYS_fdatasync, 0, 0, error);
  } else if (!strcmp(words[2], "chmod")) {
    refuse(SYS_fchmod, 0, 0, error);
  } else {
    refuse(SYS_openat, 2, O_TMPFILE, error);
#ifdef SYS_open
    refuse(SYS_open, 1, O_TMPFILE, error);
#endif
  }
  execvp(words[3], words + 3);
  perror(words[3]);
  return 3;
}
