"""The system calls that student code may make. All others, later additions to Linux too, answer ENOSYS."""

import ctypes
import errno
import fcntl
import functools
import os
import resource
import signal
import socket
import struct
import tempfile
import termios
from dataclasses import dataclass

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, NOTIFY, Arg

from autograder.sandbox import linux

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync fadvise64 ftruncate flock creat umask
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2
    brk mmap munmap mremap mprotect msync mincore membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 futex set_robust_list set_tid_address rseq arch_prctl restart_syscall
    bind listen accept accept4 shutdown sendto recvfrom sendmsg recvmsg
    getsockname getpeername getsockopt setsockopt
    rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause
    alarm getitimer setitimer timer_create timer_settime timer_gettime timer_delete
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid gettid getppid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit getrusage getrandom getcpu uname sysinfo getpriority
    sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_max sched_get_priority_min
    execve wait4 waitid exit exit_group
"""
# These succeed and do nothing, so that shutil.copy, `timeout` and the like still work.
# Without setsid and setpgid, every process stays in the group that is killed at the end.
IGNORED = """
    chown fchown lchown fchownat utime utimes futimesat setxattr lsetxattr fsetxattr listxattr llistxattr flistxattr
    removexattr lremovexattr fremovexattr sched_setscheduler sched_setparam setpriority setsid setpgid
"""
REFUSED = "symlink symlinkat mknod mknodat"
FCNTLS = "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW"
IOCTLS = "FIONBIO FIONREAD FIOCLEX FIONCLEX TCGETS TIOCGWINSZ"
THREAD_NAME = (15, 16)  # PR_SET_NAME and PR_GET_NAME
CLONE_THREAD = 0x10000
CLONE_ESCAPES = 0x7E028000  # every CLONE_NEW* flag, and CLONE_PARENT
SOCKET_TYPE = 0xF  # the bits of a socket's type that are no flags
MADV_HWPOISON = 100
SET_MODE_FILTER = 1
NEW_LISTENER = 1 << 3
WAIT_KILLABLE = 1 << 5  # since Linux 5.19: no signal interrupts a call that the supervisor has begun on

NO_EFFECT = ERRNO(0)
NOT_PERMITTED = ERRNO(errno.EPERM)
NOT_SUPPORTED = ERRNO(errno.EOPNOTSUPP)  # for sockets: libzmq aborts on most other errors


@dataclass(frozen=True)
class Policy:
    """What becomes of the calls that are safe only if something else guards them. Each field is a seccomp action."""

    files: int = ALLOW  # opening, linking and unlinking
    attributes: int = NO_EFFECT  # chmod and utime
    connecting: int = NOT_SUPPORTED
    threads: int = ALLOW
    processes: int = NOT_PERMITTED
    signals: int = ALLOW
    signals_only_to: int = 0  # a process id; 0 for any

    @property
    def is_supervised(self) -> bool:
        return self.files == NOTIFY


def number_of(name: str) -> int:
    """Return a system call's number, which is negative if this kind of processor lacks it."""
    return seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)


def load(policy: Policy) -> int:
    """Bind the calling thread, and all that it starts, for good. Returns a supervised policy's listener."""
    code = ctypes.create_string_buffer(compiled(policy), len(compiled(policy)))
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
    linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
    install = functools.partial(linux.call, "syscall", number_of("seccomp"), SET_MODE_FILTER)
    if not policy.is_supervised:
        return install(0, program)
    try:
        return install(NEW_LISTENER | WAIT_KILLABLE, program)
    except OSError:
        return install(NEW_LISTENER, program)


@functools.cache
def compiled(policy: Policy) -> bytes:
    """Return the filter's code. The warm parent asks first, so that no kernel pays for it."""
    rules = seccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def rule(action: int, names: str, *arguments: Arg) -> None:
        for name in names.split():
            rules.add_rule(action, name, *arguments)

    rule(ALLOW, ALLOWED)
    rule(NO_EFFECT, IGNORED)
    rule(NOT_PERMITTED, REFUSED)
    rule(ERRNO(errno.ENODATA), "getxattr lgetxattr fgetxattr")
    rule(ALLOW, "sched_setaffinity", Arg(0, EQ, 0))
    rule(NO_EFFECT, "sched_setaffinity", Arg(0, NE, 0))
    for command in FCNTLS.split():  # not F_SETOWN, which sends signals
        rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for command in IOCTLS.split():
        rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, command)))
    for option in THREAD_NAME:
        rule(ALLOW, "prctl", Arg(0, EQ, option))
    rule(ALLOW, "madvise", Arg(2, seccomp.LT, MADV_HWPOISON))  # root could poison pages that others share
    rule(ALLOW, "fallocate", Arg(1, EQ, 0))  # other modes take room beyond the limit on a file's size
    rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # read its own limits
    for kind in (resource.RLIMIT_STACK, resource.RLIMIT_CPU):  # and set those that we do not rely on
        rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(1, EQ, kind))

    # Below Landlock 3, opening a file for reading with O_TRUNC would empty it.
    for name, flags in (("open", 1), ("openat", 2)):
        rule(policy.files, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(policy.files, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
    rule(policy.files, "link linkat unlink unlinkat")
    rule(policy.attributes, "chmod fchmod fchmodat utimensat")

    local_stream = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM)
    rule(ALLOW, "socket socketpair", *local_stream)
    rule(NOTIFY if policy.is_supervised else NOT_SUPPORTED, "socket", Arg(0, NE, socket.AF_UNIX))
    rule(policy.connecting, "connect")

    rule(policy.signals, "kill tgkill", *([Arg(0, EQ, policy.signals_only_to)] if policy.signals_only_to else []))
    rule(ALLOW, "rt_sigaction", Arg(0, NE, signal.SIGCHLD))
    rule(NOTIFY if policy.is_supervised else ALLOW, "rt_sigaction", Arg(0, EQ, signal.SIGCHLD))

    rule(policy.threads, "clone", Arg(0, MASKED_EQ, CLONE_THREAD | CLONE_ESCAPES, CLONE_THREAD))
    rule(policy.processes, "clone", Arg(0, MASKED_EQ, CLONE_THREAD | CLONE_ESCAPES, 0))
    rule(policy.processes, "fork vfork")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
