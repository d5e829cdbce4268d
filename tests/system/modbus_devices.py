"""Modbus devices for the agent to poll: pymodbus, a scripted one, and a serial cable."""

import asyncio
import os
import select
import struct
import subprocess
import threading
import tty
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pymodbus.datastore import ModbusServerContext, ModbusSlaveContext, ModbusSparseDataBlock
from pymodbus.server.async_io import ModbusSerialServer, ModbusTcpServer
from pymodbus.transaction import ModbusRtuFramer
from pymodbus.utilities import computeCRC

from system.waiting import PATIENCE, wait_until


class Cable:
    """Two joined terminals, which vanish as an unplugged adapter does."""

    def __init__(self, folder: Path) -> None:
        self.agent_end = folder / "ttyAgent"
        self.device_end = folder / "ttyDevice"

    def __enter__(self) -> "Cable":
        ends = (self.agent_end, self.device_end)
        self._socat = subprocess.Popen(["socat", *(f"pty,raw,echo=0,link={end}" for end in ends)])
        wait_until(lambda: all(end.exists() for end in ends), "socat's terminals")
        return self

    def __exit__(self, *_: object) -> None:
        self._socat.terminate()
        self._socat.wait()


def unit(**tables: Mapping[int, int]) -> Any:
    """Has only these addresses in its tables `co`, `di`, `hr` and `ir`, and refuses any other."""
    blocks = {name: ModbusSparseDataBlock(dict(values)) for name, values in tables.items()}
    return ModbusSlaveContext(zero_mode=True, **blocks)


class Pymodbus:
    """Serves `units` over TCP, or over RTU at the end of a cable. Other units are silent."""

    def __init__(self, units: Mapping[int, Any], cable: Cable | None = None) -> None:
        self.units = ModbusServerContext(slaves=dict(units), single=False)
        self._cable = cable
        self._port = 0

    @property
    def line(self) -> str:
        """How a site file names it."""
        if self._cable:
            return f'device = "{self._cable.agent_end}"'
        return f'address = "127.0.0.1:{self._port}"'

    def __enter__(self) -> "Pymodbus":
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result(PATIENCE)
        return self

    def __exit__(self, *_: object) -> None:
        if not self._thread.is_alive():
            return
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result(PATIENCE)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _start(self) -> None:
        if self._cable:
            self._server = ModbusSerialServer(
                self.units,
                ModbusRtuFramer,
                port=str(self._cable.device_end),
                baudrate=9600,
                ignore_missing_slaves=True,
            )
            await self._server.start()
            return
        self._server = ModbusTcpServer(
            self.units,
            address=("127.0.0.1", self._port),
            allow_reuse_address=True,
            ignore_missing_slaves=True,
        )
        self._serving = asyncio.create_task(self._server.serve_forever())
        await self._server.serving
        self._port = self._server.server.sockets[0].getsockname()[1]

    async def _stop(self) -> None:
        if self._cable:
            self._server.transport.abort()
        else:
            for connection in list(self._server.active_connections.values()):
                connection.transport.abort()
            self._server.server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=1)


class ScriptedRtuDevice:
    """Register N of unit U holds 1000 U + N. `script` gets each reply, and gives what to send."""

    def __init__(self, script: Callable[[bytes], bytes]) -> None:
        self._script = script
        self._line, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        self.path = os.ttyname(self._terminal)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> "ScriptedRtuDevice":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        os.close(self._line)
        os.close(self._terminal)

    def _serve(self) -> None:
        received = b""
        while not self._ended.is_set():
            if select.select([self._line], [], [], 0.05)[0]:
                received += os.read(self._line, 256)
            while len(received) >= 8:
                unit_id, function, first, count = struct.unpack(">BBHH", received[:6])
                received = received[8:]
                values = [1000 * unit_id + first + i for i in range(count)]
                reply = struct.pack(f">BBB{count}H", unit_id, function, 2 * count, *values)
                os.write(self._line, self._script(reply + struct.pack(">H", computeCRC(reply))))
