"""A real Slurm of one node, which belongs to the tests and listens only on this machine."""

import contextlib
import getpass
import pty
import select
import shlex
import shutil
import socket
import tempfile

from processes import *

DAEMONS = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])

CONFIGURATION = """
ClusterName=tests
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault={mpi}
LaunchParameters=use_interactive_step
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES
"""


def is_installed():
    return all(shutil.which(name, path=DAEMONS) for name in ("munged", "slurmctld", "slurmd", "sbatch"))


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def words(*command):
    return shlex.join(str(part) for part in command)


class Slurm:
    def __init__(self, configuration):
        # The tests may themselves be running in a job of another Slurm.
        outer = {name: None for name in os.environ if name.startswith(("SLURM", "SBATCH_", "SALLOC_", "SRUN_", "PMI_"))}
        self.env = {**outer, "SLURM_CONF": str(configuration), "SHELL": "/bin/sh"}

    def run(self, program, *arguments, env=None, **options):
        return run(*arguments, program=program, env={**self.env, **(env or {})}, **options)

    def submit(self, script, *options, cwd):
        return self.run("sbatch", "--parsable", "--output", "job.log", "--open-mode", "append", *options, "--wrap", script, cwd=cwd).stdout.strip()

    def states(self, job):
        return self.run("squeue", "--noheader", "--states", "all", "--array", "--job", job, "--format", "%T").stdout.split()

    def wait(self, job):
        """Returns how each of its tasks ended."""
        while {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"} & set(states := self.states(job)):
            time.sleep(0.1)
        return states

    def type_into(self, shell, lines, cwd):
        """Types the lines into a shell on a terminal, which stops at the first that fails. Returns what it showed."""
        (cwd / "typed").write_text("set -e\n" + "\n".join(lines) + "\n")
        ours, theirs = pty.openpty()
        process = subprocess.Popen(["setsid", "--ctty", "--wait", *shell], stdin=theirs, stdout=theirs, stderr=theirs, env=environment({**self.env, "PS1": "ready>"}), cwd=cwd)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError), open(ours, "r+b", buffering=0) as terminal:
            while select.select([terminal], [], [], PATIENCE)[0]:
                was_ready = b"ready>" in shown
                shown += terminal.read(4096)
                if b"ready>" in shown and not was_ready:
                    terminal.write(b". ./typed; exit\n")
        assert process.wait(timeout=PATIENCE) == 0, shown.decode()
        return shown.decode()


@contextlib.contextmanager
def cluster(mpi):
    # Sockets need a short path.
    with tempfile.TemporaryDirectory(dir="/tmp") as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        settings = {"host": socket.gethostname().split(".")[0], "ports": free_ports(2), "user": getpass.getuser(), "folder": folder, "mpi": mpi}
        (folder / "slurm.conf").write_text(CONFIGURATION.format(**settings))
        (folder / "key").write_bytes(os.urandom(64))
        slurm = Slurm(folder / "slurm.conf")

        def start_daemon(program, *arguments):
            log = daemons.enter_context(open(folder / f"{program}.log", "w"))
            process = subprocess.Popen([shutil.which(program, path=DAEMONS), *arguments], stdout=log, stderr=log, env=environment(slurm.env))
            daemons.callback(process.wait)
            daemons.callback(process.terminate)

        files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munged.pid", "seed-file": "seed"}
        start_daemon("munged", "--foreground", "--force", *(f"--{option}={folder / file}" for option, file in files.items()))
        wait_until((folder / "munge.socket").exists)
        start_daemon("slurmctld", "-D")
        start_daemon("slurmd", "-D", "-N", "node")
        wait_until(lambda: slurm.run("sinfo", "--noheader", "--format", "%T").stdout == "idle\n")
        daemons.callback(slurm.run, "scancel", "--user", settings["user"])
        yield slurm
