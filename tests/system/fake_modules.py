"""Scripted Chafon, R200 and R2000 readers on a descriptor. They share no code with the agent."""

import os
import select
import threading
from abc import ABC, abstractmethod


class Module(ABC):
    """Answers commands on `descriptor` for the length of a `with` block."""

    def __init__(self, descriptor: int, tags: list[str], noise: bytes = b"") -> None:
        self.tags = [bytes.fromhex(tag) for tag in tags]
        self.noise = noise
        self.input = False
        self.outputs: dict[int, bool] = {}
        self.inventories = 0
        self.silent = False
        self._descriptor = descriptor
        self._closed = False
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> "Module":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._thread.join()

    @abstractmethod
    def size_of(self, start: bytes) -> int:
        """Of the command that begins with these five bytes."""

    @abstractmethod
    def answer(self, command: bytes) -> bytes:
        """Nothing for a command that is not intact."""

    def _serve(self) -> None:
        unread = b""
        try:
            while not self._closed:
                if not select.select([self._descriptor], [], [], 0.02)[0]:
                    continue
                received = os.read(self._descriptor, 4096)
                if not received:
                    return
                unread += received
                while len(unread) >= 5 and len(unread) >= (size := self.size_of(unread)):
                    command, unread = unread[:size], unread[size:]
                    if not self.silent:
                        os.write(self._descriptor, self.noise + self.answer(command))
        except OSError:
            pass  # The agent or the cable went away, which tests make them do.


class Chafon(Module):
    @staticmethod
    def crc(data: bytes) -> bytes:
        value = 0xFFFF
        for byte in data:
            value ^= byte
            for _ in range(8):
                value = value >> 1 ^ (0x8408 if value & 1 else 0)
        return value.to_bytes(2, "little")

    def frame(self, command: int, status: int, data: bytes = b"") -> bytes:
        body = bytes([len(data) + 5, 0, command, status]) + data
        return body + self.crc(body)

    def size_of(self, start: bytes) -> int:
        return start[0] + 1

    def answer(self, command: bytes) -> bytes:
        code, data = command[2], command[3:-2]
        if self.crc(command[:-2]) != command[-2:]:
            return b""
        if code == 0x21:
            return self.frame(code, 0, bytes.fromhex("00160C034E001E0A01000000"))
        if code == 0x47:
            return self.frame(code, 0, bytes([self.input]))
        if code == 0x46:
            self.outputs = {pin + 1: bool(data[0] >> pin & 1) for pin in range(4)}
        if code != 0x01:
            return self.frame(code, 0)
        self.inventories += 1
        mask = 1 << data[7] - 0x80
        tags = (self.frame(1, 3, bytes([mask, 1, len(tag)]) + tag + b"\x50") for tag in self.tags)
        return b"".join(tags) + self.frame(1, 1, bytes([mask, 0]))


class M100(Module):
    def frame(self, kind: int, command: int, payload: bytes) -> bytes:
        body = bytes([kind, command, 0, len(payload)]) + payload
        return b"\xbb" + body + bytes([sum(body) & 0xFF, 0x7E])

    def size_of(self, start: bytes) -> int:
        return start[4] + 7

    def answer(self, command: bytes) -> bytes:
        code, payload = command[2], command[5:-2]
        if command != self.frame(0, code, payload):
            return b""
        if code == 0x03:
            return self.frame(1, code, payload + b"M100 26dBm V1.0")
        if code == 0x1A:
            if payload[0] == 1:
                self.outputs[payload[1]] = bool(payload[2])
            return self.frame(1, code, payload[:2] + bytes([self.input or payload[0] != 2]))
        if code != 0x22:
            return self.frame(1, code, b"\0")
        self.inventories += 1
        tags = (bytes([0xC9, len(tag) << 2, 0]) + tag + b"\0\0" for tag in self.tags)
        return b"".join(self.frame(2, code, tag) for tag in tags) or self.frame(1, 0xFF, b"\x15")


class R2000(Module):
    def frame(self, command: int, data: bytes) -> bytes:
        body = bytes([0xA0, len(data) + 3, 1, command]) + data
        return body + bytes([-sum(body) & 0xFF])

    def size_of(self, start: bytes) -> int:
        return start[1] + 2

    def answer(self, command: bytes) -> bytes:
        code, data = command[3], command[4:-1]
        if sum(command) & 0xFF:
            return b""
        if code == 0x72:
            return self.frame(code, b"\x01\x09")
        if code == 0x60:
            return self.frame(code, bytes([self.input, 0]))
        if code == 0x61:
            self.outputs[data[0]] = bool(data[1])
        if code != 0x89:
            return self.frame(code, b"\x10")
        self.inventories += 1
        tags = (bytes([0x8C, len(tag) << 2, 0]) + tag + b"\x4a" for tag in self.tags)
        return b"".join(self.frame(code, tag) for tag in tags) + self.frame(code, bytes(7))
