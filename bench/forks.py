"""Fresh processes that need not import a framework again. No peer is imported anywhere else."""

import importlib
import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from bench import pages, telemetry

T = TypeVar("T")
# Yields a reply, and is sent the next request.
Dialogue = Generator[Any, Any, None]


class Failure(Exception):
    """What a child raised, or that it died."""


def _converse(pipe: Connection, dialogue: Callable[..., Dialogue], arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        replies = dialogue(*arguments)
        while True:
            pipe.send(replies.send(pipe.recv()))
    except Exception as error:
        traceback.print_exc()
        pipe.send(Failure(" ".join(str(error).split()) or type(error).__name__))
    finally:
        os._exit(0)


def _serve(requests: Connection, modules: tuple[str, ...], log: Path) -> None:
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    telemetry.switch_off()
    for module in modules:
        importlib.import_module(module)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    resident = pages.resident()
    while True:
        pipe, dialogue, arguments = requests.recv()
        if (child := os.fork()) == 0:
            requests.close()
            pages.populate(resident)
            _converse(pipe, dialogue, arguments)
        pipe.close()
        requests.send(child)


def _reply_once(function: Callable[..., T], *arguments: Any) -> Iterator[T]:
    yield function(*arguments)


class Child:
    """Is stopped between requests, so that its spinning threads take no core from another."""

    def __init__(self, pid: int, pipe: Connection) -> None:
        self._pid, self._pipe = pid, pipe

    def ask(self, request: object = None) -> Any:
        """The first request must be None."""
        self._signal(signal.SIGCONT)
        try:
            self._pipe.send(request)
            reply = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise Failure("it crashed") from None
        if isinstance(reply, Failure):
            raise reply
        self._signal(signal.SIGSTOP)
        return reply

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        self._pipe.poll(None)  # until it is gone, freeing its memory takes a core
        self._pipe.close()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, number)


class Server:
    """A process that has imported some modules and done nothing else. It ends when this one does."""

    def __init__(self, modules: tuple[str, ...], log: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._modules, self._log = modules, log
        self._requests, far_end = context.Pipe()
        context.Process(target=_serve, args=(far_end, modules, log), daemon=True).start()
        far_end.close()

    def fork(self, dialogue: Callable[..., Iterator[Any]], *arguments: Any) -> Child:
        pipe, far_end = multiprocessing.Pipe()
        try:
            with far_end:
                self._requests.send((far_end, dialogue, arguments))
                return Child(self._requests.recv(), pipe)
        except (EOFError, ConnectionError):
            raise OSError(f"cannot import {', '.join(self._modules)}; see {self._log}") from None


class Forks:
    """Starts a Server for each set of modules when it is first needed. What children print goes to the log."""

    def __init__(self, log: Path) -> None:
        log.write_text("")
        self._log = log
        self._servers: dict[tuple[str, ...], Server] = {}

    def fork(self, modules: Iterable[str], dialogue: Callable[..., Iterator[Any]], *arguments: Any) -> Child:
        key = tuple(modules)
        if key not in self._servers:
            self._servers[key] = Server(key, self._log)
        return self._servers[key].fork(dialogue, *arguments)

    def call(self, modules: Iterable[str], function: Callable[..., T], *arguments: Any) -> T:
        with closing(self.fork(modules, _reply_once, function, *arguments)) as child:
            result: T = child.ask()
        return result
