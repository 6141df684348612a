"""Real PostgreSQL and Redis servers on loopback, for tests and benchmarks."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.server import eventually


class Missing(Exception):
    """The server is not installed."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def find_program(program):
    # Debian keeps PostgreSQL's programs off the PATH.
    path = os.pathsep.join(
        [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    )
    if not (found := shutil.which(program, path=path)):
        raise Missing(f"{program} is not installed")
    return found


class _Daemon:
    user = None
    stop_signal = signal.SIGINT

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="mentoring-"))
        try:
            self._prepare()
            self.start()
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self._command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        eventually(self._answers, explain=log.read_text)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def _prepare(self):
        pass


class Postgres(_Daemon):
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, *, synced=False):
        self._synced = synced
        self._names = itertools.count()

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def create_database(self, template="template1"):
        self._execute(f"CREATE DATABASE {(name := f'test_{next(self._names)}')} TEMPLATE {template}")
        return self.url(name)

    def drop_database(self, url):
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, sql):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(sql)

    def _prepare(self):
        command = [
            find_program("initdb"),
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
            "db",
        ]
        if self.user:
            shutil.chown(self.folder, self.user)
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def _command(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", str(self.folder)]
        return [find_program("postgres"), "-D", "db", *options, *([] if self._synced else ["-F"])]

    def _answers(self):
        try:
            self._execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


class Redis(_Daemon):
    stop_signal = signal.SIGKILL

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def client(self):
        return redis.Redis.from_url(self.url, decode_responses=True)

    def call(self, *command):
        with self.client() as client:
            return client.execute_command(*command)

    def _command(self):
        return [find_program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class SecurePostgres(Postgres):
    """The role `app` needs TLS and a password. `authority` is the file that vouches for the server."""

    password = "p@ss/w:rd"

    def _prepare(self):
        import trustme

        super()._prepare()
        authority, self.authority, data = trustme.CA(), self.folder / "authority.pem", self.folder / "db"
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(data / "server.pem")
        (data / "server.pem").chmod(0o600)
        if self.user:
            shutil.chown(data / "server.pem", self.user)
        (data / "pg_hba.conf").write_text(
            "hostssl all app 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n"
        )
        (data / "postgresql.auto.conf").write_text(
            "ssl = on\nssl_cert_file = 'server.pem'\nssl_key_file = 'server.pem'\n"
        )

    def start(self):
        super().start()
        self._execute(f"CREATE ROLE app SUPERUSER LOGIN PASSWORD '{self.password}'")


class PgBouncer(Postgres):
    """In front of a server, with few connections to it."""

    stop_signal = signal.SIGTERM

    def __init__(self, server, mode):
        self._server, self._mode = server, mode

    def _prepare(self):
        (self.folder / "users").write_text('"postgres" ""\n')
        (self.folder / "settings.ini").write_text(
            "[databases]\n* = host=127.0.0.1 "
            f"port={self._server.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users\n"
            f"pool_mode = {self._mode}\ndefault_pool_size = {3 if self._mode == 'transaction' else 40}\n"
        )
        if self.user:
            shutil.chown(self.folder, self.user)

    def _command(self):
        return [find_program("pgbouncer"), "settings.ini"]
