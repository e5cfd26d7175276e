"""Two hosts, a and b, in namespaces that a veth pair joins. Each has its own name, processes, /tmp and /dev/shm.

The namespaces have no names, and so end with their first processes. Nothing in them reaches any other network.
"""

import argparse
import contextlib
import shutil
import sys
import tempfile

from processes import *

ADDRESSES = {"a": "192.0.2.1", "b": "192.0.2.2"}
NAMESPACES = ["--net", "--uts", "--ipc", "--mount", "--pid"]
ADMIN_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
REMOTE_SHELL = [sys.executable, "-IS", str(Path(__file__).with_name("remote_shell.py"))]
# What ssh's users have in their profiles.
LOGIN = ("PATH", "HOME", "LD_LIBRARY_PATH", "SIMULATED_CLOCK", "OMPI_ALLOW_", "UCX_MEM_EVENTS")
NETWORK = {"UCX_TLS": "self,sm,tcp", "UCX_NET_DEVICES": "eth0", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_coll_han_priority": "0"}

BOOT = """
hostname {name}
mount --bind {folder}/hosts /etc/hosts
mount --rbind /sys/fs {folder}/tmp
mount -t sysfs sysfs /sys
mount --rbind {folder}/tmp /sys/fs
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs {folder}/tmp
for kept in {kept}; do mkdir -p "{folder}$kept"; mount --rbind "$kept" "{folder}$kept"; done
mount --rbind {folder}/tmp /tmp
ip link set lo up
exec {server} --serve {folder}/login
"""


def on_hosts(*names, **settings):
    return preloaded(*names, "late_finalize", **settings)


def why_no_hosts():
    """Empty where they can be made."""
    check = f"unshare {' '.join(NAMESPACES)} --fork sh -ec 'mount -t sysfs sysfs /sys; ip link add type veth'"
    done = subprocess.run(check, shell=True, capture_output=True, text=True, env={"PATH": ADMIN_PATH})
    return f"test hosts need root, iproute2 and namespaces: {done.stderr.strip()}" if done.returncode else ""


class Host:
    def __init__(self, name, folder, stack):
        self.name = name
        kept = [path for path in (ROOT, BUILD, Path(shutil.which(mpiexec(1)[0])).parents[1]) if path.is_relative_to("/tmp")]
        script = BOOT.format(name=name, folder=folder, kept=words(*kept), server=words(*REMOTE_SHELL))
        # It dies with the tests, however they end.
        boot = ["setpriv", "--pdeathsig", "KILL", "unshare", *NAMESPACES, "--kill-child", "--mount-proc", "sh", "-ec", script]
        process = stack.enter_context(subprocess.Popen(boot, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env={"PATH": ADMIN_PATH}))
        stack.callback(process.kill)
        assert process.stdout.readline() == b"ready\n"
        self.pid = int(subprocess.check_output(["pgrep", "--parent", str(process.pid)]))

    def entered(self, cwd="/"):
        """What comes before a command that is to run here."""
        return ["nsenter", "--target", str(self.pid), *NAMESPACES, "env", "--chdir", str(cwd)]

    def shell(self, script):
        return subprocess.check_output([*self.entered(), "sh", "-ec", script], text=True, env={"PATH": ADMIN_PATH})

    def path(self, path):
        """Where the tests see a file of this host."""
        return Path(f"/proc/{self.pid}/root{path}")

    def programs(self):
        return self.shell("ps -e -o comm=").split()

    def own_files(self):
        return self.shell("find /tmp /dev/shm -xdev -name '.teamtune*'").split()

    def unplug(self):
        self.shell("ip link set eth0 down")

    def limit_rate(self, rate):
        self.shell(words("tc", "qdisc", "add", "dev", "eth0", "root", "tbf", "rate", rate, "burst", "16k", "latency", "1s"))

    def crash(self):
        """Kills every process but the server of the remote shell."""
        self.shell(f"test $(hostname) = {self.name}; kill -KILL -1 2>&- || true")


class Hosts:
    def __init__(self, folder, stack):
        self.folder = folder
        (folder / "tmp").mkdir()
        (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(f"{address} {name}\n" for name, address in ADDRESSES.items()))
        # Its name says nothing of what it is.
        self.remote_shell = folder / "hop"
        self.remote_shell.write_text(f'#!/bin/sh\nexec {words(*REMOTE_SHELL)} "$@"\n')
        self.remote_shell.chmod(0o755)
        self.a, self.b = (Host(name, folder, stack) for name in ADDRESSES)
        link = f"ip link add eth0 netns {self.a.pid} type veth peer name eth0 netns {self.b.pid}"
        subprocess.run(["unshare", "--net", *link.split()], check=True, env={"PATH": ADMIN_PATH})
        self.is_open_mpi = "HYDRA" not in run("--version", program=mpiexec(1)[0]).stdout

    def connect(self):
        for host in (self.a, self.b):
            host.shell(f"ip address replace {ADDRESSES[host.name]}/24 dev eth0; ip link set eth0 up; ip neighbour flush all")
        wait_until(lambda: all("state UP" in host.shell("ip link show eth0") for host in (self.a, self.b)))

    def log_in(self, variables=None):
        """Sets what a command gets through the remote shell."""
        own = {name: value for name, value in os.environ.items() if name.startswith(LOGIN)}
        login = {**own, **NETWORK, **THREADS, **ONE_THREAD, **on_hosts(), **(variables or {})}
        (self.folder / "login").write_text("\0".join(f"{name}={value}" for name, value in login.items() if value is not None))

    def mpiexec(self, places="a,b", ranks=None):
        """A launch line as users write it. `places` has a host for each rank."""
        if self.is_open_mpi:
            options = ["--mca", "plm_rsh_agent", self.remote_shell, "--bind-to", "none", "--host", places]
        else:
            options = ["-launcher", "ssh", "-launcher-exec", self.remote_shell, "-hosts", places]
        return [*mpiexec(ranks or len(places.split(","))), *options]

    def reset(self, name):
        """For a test, which gets a shared folder of this name to work in."""
        self.connect()
        self.cwd = self.folder / name
        self.cwd.mkdir()
        clock.start(self.folder / f"{name}.clock")
        self.log_in()

    def start(self, *arguments, program=TEAMTUNE):
        command = [str(part) for part in (*self.a.entered(self.cwd), program, *arguments)]
        return subprocess.Popen(command, env=environment({**NETWORK, **ONE_THREAD, **on_hosts()}), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def run(self, *arguments, program=TEAMTUNE, env=None, **options):
        """On host a."""
        enter, *flags = self.a.entered(self.cwd)
        return run(*flags, program, *arguments, program=enter, env={**NETWORK, **ONE_THREAD, **on_hosts(), **(env or {})}, **options)


@contextlib.contextmanager
def two_hosts():
    # All of the machine but /tmp and /dev/shm is shared.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, contextlib.ExitStack() as stack:
        yield Hosts(Path(name), stack)


def main():
    parser = argparse.ArgumentParser(description="Runs a shell script on host a, by the real clock. In it, $MPIEXEC is a launch line for both hosts.")
    parser.add_argument("--places", default="a,b", help="a host for each rank")
    parser.add_argument("--rate", help="slows the link, as in 100mbit")
    parser.add_argument("script")
    given = parser.parse_args()
    with two_hosts() as hosts:
        hosts.reset("work")
        variables = {**NETWORK, **ONE_THREAD, **on_hosts(simulates_clock=False), "MPIEXEC": words(*hosts.mpiexec(given.places))}
        hosts.log_in(variables)
        for host in (hosts.a, hosts.b) if given.rate else ():
            host.limit_rate(given.rate)
        return subprocess.call([*hosts.a.entered(Path.cwd()), "sh", "-ec", given.script], env=environment(variables))


if __name__ == "__main__":
    sys.exit(main())
