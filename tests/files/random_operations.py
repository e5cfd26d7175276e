"""random_operations.py FOLDER LOG SEED...: in FOLDER/SEED, does what the seed says, and logs all that a program could see."""

import errno
import mmap
import os
import random
import stat
import sys

NAMES = "abc"


def populate(folder, seed):
    chance = random.Random(f"tree {seed}")

    def fill(place, depth):
        place.mkdir(parents=True)
        for name in NAMES:
            kind = chance.choice(["file", "file", "link", "none"] + ["folder"] * (4 - 2 * depth))
            if kind == "file":
                (place / name).write_text(f"original {chance.random()}")
            elif kind == "link":
                (place / name).symlink_to(link_text(chance))
            elif kind == "folder":
                fill(place / name, depth + 1)

    fill(folder, 0)


def link_text(chance):
    """Never upwards, since a link that is moved could then lead out of the folder."""
    return "/".join(chance.choices(NAMES, k=chance.choice([1, 1, 2])))


def random_path(chance):
    parts = chance.choices(NAMES, k=chance.choice([1, 1, 1, 2, 2, 3]))
    if chance.random() < 0.1:
        parts.insert(0, chance.choice([".", chance.choice(NAMES) + "/.."]))
    return "/".join(parts)


def describe(status):
    """An original folder keeps its mode in the view."""
    return "folder" if stat.S_ISDIR(status.st_mode) else (stat.filemode(status.st_mode), status.st_size)


def with_file(path, flags, act, **where):
    file = os.open(path, flags, 0o644, **where)
    try:
        return act(file)
    finally:
        os.close(file)


def write_mapped(file):
    os.ftruncate(file, 8)
    with mmap.mmap(file, 8) as memory:
        memory[2:5] = b"map"


def chmod_file(target, mode):
    if os.path.isfile(target):
        os.chmod(target, mode)


def visit(path, root):
    os.chdir(path)
    try:
        return os.path.relpath(os.getcwd(), root), sorted(os.listdir(".")), sorted(os.listdir("..")) if os.getcwd() != root else None
    finally:
        os.chdir(root)


def operations(chance, root):
    path, other, name = random_path(chance), random_path(chance), chance.choice(NAMES)
    text, mode, target = str(chance.random()).encode(), chance.choice([0o600, 0o755]), link_text(chance)
    flags = chance.choice([os.O_WRONLY, os.O_RDWR]) | sum(flag for flag in (os.O_CREAT, os.O_TRUNC, os.O_APPEND) if chance.random() < 0.5)
    inside = lambda act: with_file(path, os.O_RDONLY | os.O_DIRECTORY, act)
    return (path, other, name, flags), {
        "write": lambda: with_file(path, flags, lambda file: os.write(file, text)),
        "create": lambda: with_file(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, lambda file: os.write(file, text)),
        "write, no links": lambda: with_file(path, flags | os.O_NOFOLLOW, lambda file: os.write(file, text)),
        "read": lambda: with_file(f"{root}/{path}", os.O_RDONLY, lambda file: os.read(file, 999)),
        "map": lambda: with_file(path, os.O_RDWR, write_mapped),
        "truncate": lambda: os.truncate(path, flags % 5),
        "chmod": lambda: chmod_file(path, mode),
        "fchmod": lambda: with_file(path, os.O_RDONLY, lambda file: chmod_file(file, mode)),
        "utime": lambda: os.path.isfile(path) and (os.utime(path, (5, 5)), os.stat(path).st_mtime),
        "mkdir": lambda: os.mkdir(path),
        "mkdir/": lambda: os.mkdir(path + "/"),
        "rmdir": lambda: os.rmdir(path),
        "unlink": lambda: os.unlink(path),
        "rename": lambda: os.rename(path, other),
        "rename from": lambda: inside(lambda folder: os.rename(name, other, src_dir_fd=folder)),
        "symlink": lambda: os.symlink(target, path),
        "link": lambda: os.link(path, other, follow_symlinks=False),
        "readlink": lambda: os.readlink(path),
        "stat": lambda: describe(os.stat(path)),
        "stat/": lambda: describe(os.lstat(path + "/")),
        "list": lambda: inside(lambda folder: sorted(os.listdir(folder))),
        "write at": lambda: inside(lambda folder: with_file(name, flags, lambda file: os.write(file, text), dir_fd=folder)),
        "unlink at": lambda: inside(lambda folder: os.unlink(name, dir_fd=folder)),
        "chdir": lambda: visit(path, root),
    }


def contents(folder):
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        yield entry.path, describe(entry.stat(follow_symlinks=False))
        if entry.is_symlink():
            yield os.readlink(entry)
        elif entry.is_dir():
            yield from contents(entry.path)
        else:
            yield with_file(entry.path, os.O_RDONLY, lambda file: os.read(file, 9999))


def play(root, seed, log):
    os.chdir(root)
    chance = random.Random(seed)
    for _ in range(120):
        arguments, choices = operations(chance, root)
        name = chance.choice(list(choices))
        try:
            outcome = choices[name]()
        except OSError as error:
            # Where a rename or a link is wrong in two ways, either error is right.
            outcome = "fails" if name.startswith(("rename", "link")) else errno.errorcode[error.errno]
        print(seed, name, arguments, outcome, file=log)
    print(seed, list(contents(".")), file=log)


if __name__ == "__main__":
    with open(sys.argv[2], "w") as log:
        for seed in sys.argv[3:]:
            play(os.path.join(sys.argv[1], seed), seed, log)
