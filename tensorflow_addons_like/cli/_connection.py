"""Connects to a Dask cluster, and lends its workers a function for one run."""

import contextlib
import importlib
import logging
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
import distributed

from tensorflow_addons_like import __version__

_PACKAGE = __name__.partition(".")[0]
_PREFIX = "tfal-"


def _portable(name: str, data: bytes) -> tuple[Any, Any, Any]:
    """Gives a check, a plugin and a task.

    They are local, so they are pickled whole. Thus the scheduler need not have this
    package, and a worker without it can say so.
    """

    def check() -> str | None:
        try:
            found = importlib.import_module(_PACKAGE).__version__
        except (ImportError, AttributeError) as error:
            cure = f"install {_PACKAGE} {__version__} there"
            return f"cannot import the package ({error}); {cure}"
        if found != __version__:
            return f"has {_PACKAGE} {found}, but this is {__version__}; they must match"
        return None

    class Plugin(distributed.WorkerPlugin):  # type: ignore[misc]
        """The scheduler gives it also to a worker that joins later or is restarted."""

        def __init__(self, data: bytes) -> None:
            self.data, self.function = data, None

        def setup(self, worker: Any) -> None:
            # Loading waits for the first task: here it would stop the heartbeat.
            self.lock = threading.Lock()

    def task(request: bytes) -> bytes:
        worker = distributed.get_worker()
        plugin = worker.plugins[name]
        if problem := check():
            raise ValueError(f"the worker {worker.address} {problem}")
        try:
            with plugin.lock:
                if plugin.function is None:
                    plugin.function, plugin.data = pickle.loads(plugin.data), None
            reply = plugin.function(pickle.loads(request), worker.local_directory)
        except (ValueError, OSError, MemoryError) as error:
            raise ValueError(f"on the worker {worker.address}: {error}") from None
        return pickle.dumps(reply)

    return check, Plugin(data), task


def _check_python(client: Any) -> None:
    """Code that is pickled whole can crash another Python."""
    found = client.get_versions()
    hosts = {f"the worker {name}": x for name, x in found["workers"].items()}
    own = "{}.{}".format(*sys.version_info)
    for name, versions in {"the scheduler": found["scheduler"], **hosts}.items():
        other = ".".join(versions["host"]["python"].split(".")[:2])
        if other != own:
            raise ValueError(
                f"{name} has Python {other}, but this is {own}; they must match"
            )


def _free_what_killed_runs_left(client: Any) -> None:
    names, alive = client.run_on_scheduler(
        lambda dask_scheduler: (
            list(dask_scheduler.worker_plugins),
            list(dask_scheduler.clients),
        )
    )
    for name in names:
        if name.startswith(_PREFIX) and name.removeprefix(_PREFIX) not in alive:
            with contextlib.suppress(ValueError, KeyError):  # Another run was first.
                client.unregister_worker_plugin(name)


class Connection:
    def __init__(self, address: str, client: Any, task: Any) -> None:
        self._address, self._client, self._task = address, client, task

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        lost = ValueError(f"the connection to the scheduler {self._address} was lost")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError):
            raise lost from None

    def count_threads(self) -> int:
        with self._reaching():
            return sum(self._client.nthreads().values())

    def submit(self, request: object) -> Any:
        with self._reaching():
            return self._client.submit(self._task, pickle.dumps(request), pure=False)

    def reply(self, future: Any) -> Any:
        """Raises distributed.KilledWorker if the scheduler gave the request up."""
        with self._reaching():
            return pickle.loads(future.result())


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each broken connection, where one message will do."""
    warnings.filterwarnings("ignore", "Sending large graph")  # That is a recording.
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)


@contextlib.contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot reach the scheduler {address}: {error}") from None
    with client:
        yield client


@contextlib.contextmanager
def connect(address: str, function: Callable[[Any, str], Any]) -> Iterator[Connection]:
    """Each worker unpickles `function` once. It takes a request and a spare folder."""
    with _quiet(), _client(address) as client:
        name = _PREFIX + client.id
        _check_python(client)
        check, plugin, task = _portable(name, cloudpickle.dumps(function))
        for worker, problem in client.run(check, on_error="ignore").items():
            if problem:
                raise ValueError(f"the worker {worker} {problem}")
        _free_what_killed_runs_left(client)
        try:
            client.register_plugin(plugin, name=name)
            del plugin
            yield Connection(address, client, task)
        finally:
            if client.status == "running":
                # What stays is freed by the next run.
                with contextlib.suppress(OSError, ValueError, KeyError):
                    client.unregister_worker_plugin(name)
