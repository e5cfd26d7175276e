"""A real Slurm which belongs to the tests. It has one node and listens only on this machine, or has the test hosts."""

import contextlib
import getpass
import pty
import select
import shutil
import socket
import tempfile

from processes import *

DAEMONS = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])

CONFIGURATION = """
ClusterName=tests
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault={mpi}
LaunchParameters=use_interactive_step
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""
ONE_NODE = """SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4"""
TWO_NODES = "SlurmctldHost=a\nNodeName=a,b CPUs=2"


def is_installed():
    return all(shutil.which(name, path=DAEMONS) for name in ("munged", "slurmctld", "slurmd", "sbatch"))


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Slurm:
    def __init__(self, configuration, run_command):
        self.run_command = run_command
        # The tests may themselves be running in a job of another Slurm.
        outer = {name: None for name in os.environ if name.startswith(("SLURM", "SBATCH_", "SALLOC_", "SRUN_", "PMI_"))}
        self.env = {**outer, "SLURM_CONF": str(configuration), "SHELL": "/bin/sh"}

    def run(self, program, *arguments, env=None, **options):
        return self.run_command(*arguments, program=program, env={**self.env, **(env or {})}, **options)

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
def cluster(mpi, hosts=None):
    # Sockets need a short path.
    with tempfile.TemporaryDirectory(dir=hosts.folder if hosts else "/tmp") as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        settings = {"nodes": TWO_NODES if hosts else ONE_NODE.format(host=socket.gethostname().split(".")[0]), "ports": free_ports(2), "user": getpass.getuser(), "folder": folder, "mpi": mpi}
        (folder / "slurm.conf").write_text(CONFIGURATION.format(**settings))
        (folder / "key").write_bytes(os.urandom(64))
        slurm = Slurm(folder / "slurm.conf", hosts.run if hosts else run)

        def start_daemon(program, *arguments, host=None):
            log = daemons.enter_context(open(folder / f"{program}.log", "a"))
            command = [*(host.entered() if host else []), shutil.which(program, path=DAEMONS), *arguments]
            process = subprocess.Popen(command, stdout=log, stderr=log, env=environment(slurm.env))
            daemons.callback(process.wait)
            daemons.callback(host.crash if host else process.terminate)

        files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munged.pid", "seed-file": "seed"}
        start_daemon("munged", "--foreground", "--force", *(f"--{option}={folder / file}" for option, file in files.items()))
        wait_until((folder / "munge.socket").exists)
        start_daemon("slurmctld", "-D", host=hosts and hosts.a)
        for name, host in ({"a": hosts.a, "b": hosts.b} if hosts else {"node": None}).items():
            (folder / name).mkdir()
            start_daemon("slurmd", "-D", "-N", name, host=host)
        wait_until(lambda: slurm.run("sinfo", "--noheader", "--format", "%T").stdout == "idle\n")
        daemons.callback(slurm.run, "scancel", "--user", settings["user"])
        yield slurm
