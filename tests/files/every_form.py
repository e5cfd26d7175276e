"""Calls each form of the C library's functions on files by its own name, and prints what came of it."""

import ctypes
import os
import stat
from ctypes import byref, c_long, create_string_buffer

LIBC = ctypes.CDLL(None, use_errno=True)
NO_FOLLOW, REMOVE_FOLDER, EMPTY_PATH = 0x100, 0x200, 0x1000


def call(name, *arguments):
    result = getattr(LIBC, name)(*(word.encode() if isinstance(word, str) else word for word in arguments))
    print(name, os.strerror(ctypes.get_errno()) if result < 0 else "done")
    return result


def call_old(name, new_name, *arguments):
    """One that only programs for a C library before 2.33 can find, unless it is replaced."""
    function = getattr(LIBC, name, None)
    assert (function(1, *arguments) if function else getattr(LIBC, new_name)(*arguments)) == 0, name


def times(*numbers):
    return (c_long * len(numbers))(*numbers)


def show(*paths):
    for path in paths:
        status = os.lstat(path)
        print(path, stat.filemode(status.st_mode), status.st_mtime_ns if status.st_mtime < 1000 else "lately")


def open_files(tree):
    for ending in ("", "64"):
        os.write(call(f"open{ending}", f"open{ending}", os.O_WRONLY | os.O_CREAT, 0o640), b"open")
        os.write(call(f"__open{ending}", f"__open{ending}", os.O_WRONLY | os.O_CREAT, 0o604), b"__open")
        os.write(call(f"openat{ending}", tree, f"openat{ending}", os.O_WRONLY | os.O_CREAT, 0o644), b"openat")
        os.write(call(f"__open{ending}_2", "a", os.O_WRONLY | os.O_APPEND), b"checked")
        os.write(call(f"__openat{ending}_2", tree, "leaf", os.O_WRONLY | os.O_APPEND), b"checked")
        os.write(call(f"creat{ending}", f"creat{ending}", 0o700), b"creat")
        call(f"truncate{ending}", "b", c_long(5 - len(ending)))
        for name, suffix, rest in (("mkstemp", "", ()), ("mkostemp", "", (os.O_APPEND,)), ("mkstemps", ".x", (2,)), ("mkostemps", ".x", (2, os.O_APPEND))):
            pattern = create_string_buffer(f"XXXXXX{suffix}".encode())
            file = call(name + ending, pattern, *rest)
            os.write(file, b"first")
            os.pwrite(file, b"second", 0)
            call("rename", pattern, name + ending)


def change_names(tree):
    no_device = byref(c_long(0))
    call("mkdir", "made", 0o750)
    call("mkdirat", tree, "made", 0o705)
    call("mknod", "node", stat.S_IFREG | 0o640, c_long(0))
    call("mknodat", tree, "node", stat.S_IFREG | 0o604, c_long(0))
    is_old = hasattr(LIBC, "__xmknod")
    assert (getattr(LIBC, "__xmknod")(0, b"old", 0o600, no_device) if is_old else LIBC.mknod(b"old", 0o600, 0)) == 0
    assert (getattr(LIBC, "__xmknodat")(0, tree, b"old", 0o660, no_device) if is_old else LIBC.mknodat(tree, b"old", 0o660, 0)) == 0
    call("mkfifo", "pipe", 0o640)
    call("mkfifoat", tree, "pipe", 0o604)
    show("made", "tree/made", "pipe", "tree/pipe")
    call("symlink", "c", "link")
    call("symlinkat", "leaf", tree, "link")
    call("link", "node", "hard")
    call("linkat", tree, "node", tree, "made/hard", 0)
    call("renameat", tree, "openat", tree, "made/moved")
    call("renameat2", tree, "openat64", tree, "leaf", 1)
    call("unlinkat", tree, "deep/leaf", 0)
    call("unlinkat", tree, "deep", REMOVE_FOLDER)
    call("rmdir", "made")
    call("unlink", "pipe")
    call("mkdir", "made", 0o700)
    for path in ("made", "open64", "absent"):
        call("remove", path)


def change_attributes(tree):
    file, user, group = os.open("d", os.O_RDONLY), os.getuid(), os.getgid()
    for name, *arguments in (
        ("fchmod", file, 0o604), ("chmod", "link", 0o640), ("lchmod", "c", 0o600), ("fchmodat", tree, "leaf", 0o660, 0),
        ("fchown", file, user, group), ("chown", "link", user, group), ("lchown", "link", user, group),
        ("fchownat", tree, "up", user, group, NO_FOLLOW), ("utime", "c", times(1, 2)), ("utimes", "link", times(3, 4, 5, 6)),
        ("lutimes", "link", times(7, 8, 9, 10)), ("futimes", file, times(11, 12, 13, 14)), ("futimens", file, times(15, 16, 17, 18)),
        ("futimesat", tree, "leaf", times(19, 20, 21, 22)), ("utimensat", tree, "link", times(23, 24, 25, 26), NO_FOLLOW),
    ):
        call(name, *arguments)
        show("c", "d", "link", "tree/leaf", "tree/link")
    for prefix, target, path in (("", "link", "link"), ("l", "c", "c"), ("l", "link", "link"), ("f", file, "d")):
        value, names, asking = create_string_buffer(64), create_string_buffer(64), prefix.replace("f", "")
        call(f"{prefix}setxattr", target, "user.name", "value", c_long(5), 0)
        print(call(f"{asking}getxattr", path, "user.name", value, c_long(64)), value.value)
        print(call(f"{asking}listxattr", path, names, c_long(64)) > 0, b"user.name" in names.raw)
        call(f"{prefix}removexattr", target, "user.name")


def ask(tree):
    for ending in ("", "64"):
        for name, old_name, path, *arguments in (("stat", "__xstat", "c", b"link"), ("lstat", "__lxstat", "link", b"link"), ("fstatat", "__fxstatat", "tree/link", tree, b"link")):
            rest = [NO_FOLLOW] if name == "fstatat" else []
            new, old = (c_long * 32)(), (c_long * 32)()
            call(name + ending, *arguments, new, *rest)
            call_old(old_name + ending, name + ending, *arguments, old, *rest)
            print(os.lstat(path).st_ino == new[1] == old[1])
        for name in ("statfs", "statvfs"):
            call(name + ending, "node", create_string_buffer(256))
    status = (c_long * 32)()
    print(call("statx", tree, "link", NO_FOLLOW, 0x7FF, status), status[5])


def start_programs(tree):
    def words(*texts):
        return (ctypes.c_char_p * (len(texts) + 1))(*(text.encode() for text in texts), None)

    shell, variables = os.open("/bin/sh", os.O_RDONLY), words("WORD=given")
    for name, before, after in (
        ("execve", ["/bin/sh"], [variables]), ("execv", ["/bin/sh"], []), ("execvpe", ["sh"], [variables]), ("execvp", ["sh"], []),
        ("fexecve", [shell], [variables]), ("execveat", [shell, ""], [variables, EMPTY_PATH]), ("execveat", [tree, "shell"], [variables, 0]),
        ("execl", ["/bin/sh"], []), ("execle", ["/bin/sh"], [variables]), ("execlp", ["sh"], []),
    ):
        if os.fork() == 0:
            arguments = ["sh", "-c", f"echo {name} $WORD >> a"]
            call(name, *before, *([*arguments, None] if name.startswith("execl") else [words(*arguments)]), *after)
            os._exit(1)
        assert os.wait()[1] == 0, name


folder = os.open("tree", os.O_RDONLY)
os.symlink("/bin/sh", "tree/shell")
for step in (open_files, change_names, change_attributes, ask, start_programs):
    step(folder)
