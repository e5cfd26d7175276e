"""In a run's view, programs see what they would see in a real folder, and the real one stays as it was."""

import ctypes
import shutil
import sys
import tempfile

import pytest
from views import *

sys.path.insert(0, str(ROOT / "tests" / "files"))
import random_operations

CALLS = BUILD / "tests" / "file_calls"
SHOW = "find . -printf '%p %y %l\\n' | sort; find . -type f -printf '%p %m\\n' | sort; find . -type f | sort | xargs cksum"


def furnish(folder):
    (folder / "tree" / "deep").mkdir(parents=True)
    for name in ("a", "b", "c", "d", "tree/leaf", "tree/deep/leaf"):
        (folder / name).write_text(f"original {name}\n")
    (folder / "tree" / "up").symlink_to("../a")
    return folder


@pytest.fixture
def work(tmp_path):
    return furnish(tmp_path / "work: 100% odd")


def test_random_operations_do_what_they_do_in_a_real_folder(tmp_path):
    seeds = [str(seed) for seed in range(int(os.environ.get("TEAMTUNE_VIEW_SEEDS", 60)))]
    for side in ("real", "view"):
        for seed in seeds:
            random_operations.populate(tmp_path / side / seed, seed)
    command = lambda side: shlex.join([sys.executable, "-B", random_operations.__file__, str(tmp_path / side), "/dev/stdout", *seeds])
    expected = run("-c", command("real"), program="sh").stdout.splitlines()
    assert sum(line.endswith(" None") and " rename " in line for line in expected) > 20
    for seen, wanted in zip(in_view(command("view"), tmp_path / "view").splitlines(), expected, strict=True):
        assert seen == wanted


@pytest.mark.parametrize("shell, script", [
    ("sh", "echo new > a; echo more >> b; : > c; exec 3<> d; echo x >&3; echo n > e; rm b; echo *; cat a d tree/up; echo link > tree/up"),
    ("bash", "shopt -s globstar; mkdir -p x/y; cd x/y; pwd -P | tail -c 4; cat ../../a <(echo sub) - <<< here > z; cd ../..; echo **; cat x/y/z"),
    ("sh", "cp -a tree t2; mv tree t3; mkdir tree; mv a tree; cp b c; mv -n b d || :; rm -r t2/deep; ln d e; echo hard >> e; ln -sf c b; ls -R"),
    ("sh", "touch -d 2001-01-01 a; date -r a +%Y; truncate -s 3 b; chmod -R go-r .; echo t | tee -a c d; install -D -m 700 a bin/a; realpath --relative-to=. bin/a"),
    ("sh", "sed -i s/original/edited/ a tree/leaf; tar cf t.tar tree; rm -rf tree; tar xf t.tar; rm t.tar; gzip -n b; gunzip b.gz; gzip -n c; sort -o d d"),
    ("sh", "rm -rf ./*; mkdir tree; ls -A . tree; mkfifo tree/pipe; echo through > tree/pipe & cat tree/pipe; wait; echo x > a"),
    ("sh", "env -i /bin/sh -c 'echo 1 > a'; LD_PRELOAD= sh -c 'echo 2 > b'; unset LD_PRELOAD TEAMTUNE_RUN; tee c < a; echo 3 > /proc/self/cwd/d; exec 4< tree/leaf; echo 4 > /dev/fd/4"),
    ("sh", "mkdir bin; cp /bin/sh bin/own; printf '#!bin/own\\necho $0 $1 > a' > bin/s; echo 'echo bare' > bin/t; chmod +x bin/*; bin/s 1; PATH=bin:$PATH env t; rm bin/own; cat a"),
    ("sh", f"""{sys.executable} -Bc "import shutil, sqlite3, subprocess, tempfile; shutil.copytree('tree', 'copy'); shutil.rmtree('tree'); shutil.move('a', 'copy')
print(sqlite3.connect('b.db').executescript('create table t(x); insert into t values (7)').execute('select x from t').fetchall())
open('made.py', 'w').write('print(1)'); import made; tempfile.TemporaryFile(dir='.').write(b'x'); subprocess.run(['tee', 'a'], input=b'sub', cwd='copy', env={{}})" """),
    ("sh", str(CALLS)),
    pytest.param("sh", f"{sys.executable} -B {ROOT}/tests/files/every_form.py",
                 marks=pytest.mark.skipif(not hasattr(ctypes.CDLL(None), "execveat"), reason="the C library is older than 2.34")),
], ids=["redirections", "bash", "moves", "attributes", "archives", "removal", "environment", "programs", "python", "c", "forms"])
def test_ordinary_programs_see_their_own_changes(tmp_path, work, shell, script):
    script = f"{script}\n{SHOW}"
    expected = run("-ec", f"exec 2>&1; {script}", program=shell, cwd=furnish(tmp_path / "real")).stdout
    assert in_view(script, work, shell=shell) == expected


@pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")
def test_a_fortran_program_is_built_and_run(work):
    (work / "p.f90").write_text("character(8) w\nopen(1,file='a')\nread(1,*) w\nrewind(1)\nwrite(1,'(2a)') w,'!'\nopen(2,file='b')\nclose(2,status='delete')\nend\n")
    assert in_view("gfortran p.f90 -o p; ./p; cat a; ls", work).split() == ["original!", "a", "c", "d", "p", "p.f90", "tree"]


def test_the_loader_finds_a_library_that_the_run_has_rebuilt(work):
    (work / "main.cpp").write_text('#include <cstdio>\nint value();\nint main() { std::printf("%d\\n", value()); }')
    build = "echo 'int value() { return %d; }' | c++ -shared -fPIC -xc++ - -o %s"
    run("-ec", f"{build % (1, 'libv.so')}; c++ main.cpp -L. -lv -Wl,-rpath,. -o main", program="sh", cwd=work)
    assert in_view("mkdir case; cd case; ldd ../main | grep -c libv; LD_LIBRARY_PATH=.. ../main", work) == "1\n1\n"
    assert in_view(f"./main; {build % (2, 'libv.so')}; ./main; cp libv.so tree/plugin; {CALLS} tree/plugin", work) == "1\n2\n"


def test_only_what_is_rewritten_is_copied(work):
    for name in ("read", "emptied", "removed", "appended"):
        (work / name).write_bytes(b"x" * 1_000_000)
    # The limit on a file's size stops any copy.
    script = "trap '' XFSZ; ulimit -f 100; wc -c < read; echo short > emptied; rm removed; (echo more >> appended) 2> /dev/null || echo copied"
    assert in_view(script, work).split() == ["1000000", "copied"]


def test_memory_stays_memory_and_is_protected_too(work):
    with tempfile.NamedTemporaryFile("w+", dir="/dev/shm") as file:
        print("mine", file=file, flush=True)
        script = f"echo run >> {file.name}; cat {file.name}; echo new > {file.name}.new; stat -f -c %T {file.name}.new; mv a {file.name}.new"
        assert in_view(script, work).split() == ["mine", "run", run("-f", "-c", "%T", "/dev/shm", program="stat").stdout.strip()]
        assert Path(file.name).read_text() == "mine\n" and not Path(file.name + ".new").exists()


def test_only_a_launchers_daemon_may_be_started_on_another_host(work):
    (work / "ssh").write_text('#!/bin/sh\nshift 4\nexec env -i /bin/sh -c "$*"\n')
    (work / "hydra_pmi_proxy").write_text("#!/bin/sh\necho remote > a\n")
    for name in ("ssh", "hydra_pmi_proxy"):
        (work / name).chmod(0o755)
    assert in_view("./ssh -x -p 22 node ./hydra_pmi_proxy --control-port; cat a", work) == "remote\n"
    assert "ssh starts a program on another host" in refused("tune", *axes(n=1), "--", "sh", "-c", "./ssh node true", "{n}", cwd=work)


def test_ranks_write_one_file_together(work):
    ranks = shlex.join([*mpiexec(3), str(BUILD / "tests" / "shared_file")])
    assert in_view(f"mkdir case; cd case; {ranks} ../a ../b", work).split() == ["ABCginal", "a", "ABCginal", "b"]
