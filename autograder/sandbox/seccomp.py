"""The system calls that student code may make. All others, later additions to Linux too, answer ENOSYS."""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync fadvise64 ftruncate flock creat umask
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    link linkat symlink symlinkat
    brk mmap munmap mremap mprotect msync mincore membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 futex set_robust_list set_tid_address rseq arch_prctl restart_syscall
    bind listen accept accept4 shutdown sendto recvfrom sendmsg recvmsg
    getsockname getpeername getsockopt setsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause
    alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid gettid getppid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit getrusage getrandom getcpu uname sysinfo getpriority
    sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_max sched_get_priority_min
    execve wait4 waitid exit exit_group
"""
# Landlock does not guard these. They succeed and do nothing, so that shutil.copy and the like still work.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr listxattr llistxattr flistxattr
    sched_setaffinity sched_setscheduler sched_setparam setpriority
"""
FCNTLS = """F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW"""
IOCTLS = """FIONBIO FIONREAD FIOCLEX FIONCLEX TCGETS TIOCGWINSZ"""
CLONE_THREAD = 0x10000
NEW_NAMESPACES = 0x7E020000  # every CLONE_NEW* flag
SOCKET_TYPE = 0xF  # the bits of a socket's type that are no flags
MADV_HWPOISON = 100


def restrict_system_calls(subprocesses: bool, signals_are_scoped: bool) -> None:
    """Load the filter, for good. It binds the calling thread, and the threads and processes that it starts."""
    rules = seccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def rule(action: int, names: str, *arguments: Arg) -> None:
        for name in names.split():
            rules.add_rule(action, name, *arguments)

    rule(ALLOW, ALLOWED)
    rule(ERRNO(0), IGNORED)
    for command in FCNTLS.split():  # not F_SETOWN, which sends signals
        rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for command in IOCTLS.split():
        rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, command)))
    rule(ALLOW, "madvise", Arg(2, seccomp.LT, MADV_HWPOISON))  # root could poison pages that others share
    rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # read its own limits, never set any

    # Below Landlock 3, opening a file for reading with O_TRUNC would empty it.
    for name, flags in (("open", 1), ("openat", 2)):
        rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))

    # The kernel listens on local stream sockets and connects to nothing. libzmq aborts on most other errors.
    local_stream = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM)
    rule(ALLOW, "socket socketpair", *local_stream)
    rule(ERRNO(errno.EOPNOTSUPP), "socket", Arg(0, seccomp.NE, socket.AF_UNIX))
    rule(ERRNO(errno.EOPNOTSUPP), "connect")

    if signals_are_scoped:
        rule(ALLOW, "kill tgkill")
    else:
        rule(ALLOW, "kill tgkill", Arg(0, EQ, os.getpid()))

    # Without setsid and setpgid, every process stays in the group that is killed at the end.
    if subprocesses:
        rule(ALLOW, "fork vfork")
        rule(ALLOW, "clone", Arg(0, MASKED_EQ, NEW_NAMESPACES, 0))
    else:
        rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
        rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, CLONE_THREAD, 0))
        rule(ERRNO(errno.EPERM), "fork vfork")
    rules.load()
