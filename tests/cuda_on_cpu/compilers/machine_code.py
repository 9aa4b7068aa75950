"""Reads what the real compiler made of each kernel, from its cubin and ptxas's log."""

import hashlib
import re
import struct
from typing import NamedTuple

MOST_THREADS = 1024


class Kernel(NamedTuple):
    name: str = "unknown"
    code: str = "unknown"
    registers: int = 0
    static_shared_memory: int = 0
    most_threads: int = MOST_THREADS


def sections(elf: bytes) -> dict[str, bytes]:
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    step, count, names_at = struct.unpack_from("<HHH", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + i * step) for i in range(count)]
    names = elf[headers[names_at][1] :]
    return {
        names[name : names.index(0, name)].decode(): elf[start : start + size]
        for name, start, size in headers
    }


def launch_bound(attributes: bytes) -> int:
    has_payload, max_threads = 4, 5
    at = 0
    while at < len(attributes):
        form, attribute, size = struct.unpack_from("<BBH", attributes, at)
        if attribute == max_threads:
            x, y, z = struct.unpack_from("<III", attributes, at + 4)
            return int(x * y * z)
        at += 4 + (size if form == has_payload else 0)
    return MOST_THREADS


def threads_that_fit(registers: int) -> int:
    """Registers are given out in eights, and a warp's lie in one of four files of 16,384."""
    per_warp = 32 * 8 * -(-registers // 8)
    return min(MOST_THREADS, 16384 // per_warp * 4 * 32)


def read_kernels(cubin: bytes, log: str) -> list[Kernel]:
    if not cubin:
        return []
    parts = sections(cubin)
    kernels = []
    usage = r"entry function '([^']+)'.*?Used (\d+) registers(?:[^\n]* (\d+) bytes smem)?"
    for name, registers, shared_memory in re.findall(usage, log, re.DOTALL):
        code = hashlib.sha256(parts[f".text.{name}"]).hexdigest()[:16]
        threads = min(launch_bound(parts[f".nv.info.{name}"]), threads_that_fit(int(registers)))
        kernels.append(Kernel(name, code, int(registers), int(shared_memory or 0), threads))
    return kernels
