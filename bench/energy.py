"""The front of time against energy for examples/sgemm, and a separate reading of each point on it.

That reading shares no code with Trimtab: it launches the variant for five seconds through the
driver, and divides the rise of NVML's counter by the launches. It changes no setting of the GPU.
"""

import ctypes
import json
import random
import tempfile
import time
from array import array

from compile_alone import PROBLEM, compile_variant, device_architecture
from harness import BenchError, Json, argument_parser, print_table, run, run_benchmark, save, say

SECONDS = 5


class Gpu:
    def __init__(self, uuid: str, n: int) -> None:
        self.n = n
        self.cuda = ctypes.CDLL("libcuda.so.1")
        self.nvml = ctypes.CDLL("libnvidia-ml.so.1")
        self.architecture = device_architecture()
        self.device, context = ctypes.c_void_p(), ctypes.c_void_p()
        self.check(self.nvml.nvmlInit_v2())
        self.check(self.nvml.nvmlDeviceGetHandleByUUID(uuid.encode(), ctypes.byref(self.device)))
        self.check(self.cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0))
        self.check(self.cuda.cuCtxSetCurrent(context))
        self.matrices = [self.random_matrix() for _ in range(3)]

    @staticmethod
    def check(status: int) -> None:
        if status:
            raise BenchError(f"the driver or NVML gave error {status}")

    def random_matrix(self) -> ctypes.c_uint64:
        numbers = array("f", (random.random() for _ in range(self.n**2))).tobytes()
        address, size = ctypes.c_uint64(), ctypes.c_size_t(len(numbers))
        self.check(self.cuda.cuMemAlloc_v2(ctypes.byref(address), size))
        self.check(self.cuda.cuMemcpyHtoD_v2(address, numbers, size))
        return address

    def joules(self) -> float:
        count = ctypes.c_uint64()
        self.check(self.nvml.nvmlDeviceGetTotalEnergyConsumption(self.device, ctypes.byref(count)))
        return count.value / 1000

    def next_step(self) -> tuple[float, float]:
        before = self.joules()
        while (now := self.joules()) == before:
            pass
        return time.perf_counter(), now

    def joules_a_launch(self, settings: dict[str, int], seconds_a_launch: float) -> float:
        source = PROBLEM.with_name("sgemm.cu").read_bytes()
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        cubin = compile_variant(source, self.architecture, settings)
        self.check(self.cuda.cuModuleLoadData(ctypes.byref(module), cubin))
        self.check(self.cuda.cuModuleEnumerateFunctions(ctypes.byref(kernel), 1, module))
        self.check(self.cuda.cuFuncLoad(kernel))
        values = [*self.matrices, ctypes.c_int(self.n)]
        arguments = (ctypes.c_void_p * 4)(*map(ctypes.addressof, values))
        block = [settings[f"block_size_{axis}"] for axis in "xy"]
        grid = [
            self.n // (settings[f"block_size_{axis}"] * settings[f"tile_{axis}"]) for axis in "xy"
        ]

        def queue(seconds: float) -> int:
            count = round(seconds / seconds_a_launch)
            for _ in range(count):
                self.check(
                    self.cuda.cuLaunchKernel(kernel, *grid, 1, *block, 1, 0, None, arguments, None)
                )
            return count

        # Each step is awaited with work in the queue, so the device is never idle between the two.
        began = time.perf_counter()
        launches = queue(0.5)
        first = self.next_step()
        launches += queue(SECONDS)
        last = self.next_step()
        self.check(self.cuda.cuCtxSynchronize())
        period = (time.perf_counter() - began) / launches
        return (last[1] - first[1]) / (last[0] - first[0]) * period


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--others", type=int, default=3, help="also read this many off the front")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        words = [
            "tune",
            str(PROBLEM),
            "--objective",
            "time,energy",
            "--store",
            f"{folder}/s",
            "--json",
        ]
        tuned = run([arguments.trimtab, *words], {"XDG_CACHE_HOME": folder})
    summary = json.loads(tuned.stdout)
    winner = summary["winners"][0]
    metered = [trial for trial in summary["trials"] if "energy" in trial["values"]]
    say(f"{tuned.wall_seconds:.1f} s, cold; {len(metered)} of {len(summary['trials'])} metered")

    others = [trial for trial in metered if trial not in winner["front"]]
    others.sort(key=lambda trial: trial["values"]["energy"])
    gpu = Gpu(winner["machine"]["meter"].split()[1], winner["context"]["constants"]["n"])
    readings: list[Json] = []
    rows = []
    for trial in winner["front"] + others[: arguments.others]:
        values = trial["values"]
        separate = gpu.joules_a_launch(trial["configuration"], values["time"] / 1000)
        readings.append({"trial": trial, "separate": separate})
        label = " ".join(map(str, trial["configuration"].values()))
        kind = (
            "front" if trial in winner["front"] else "finalist" if trial["confirmed"] else "search"
        )
        figures = [
            f"{values['time']:.4f}",
            f"{values['energy'] * 1000:.1f}",
            f"{separate * 1000:.1f}",
        ]
        rows.append([f"{label} ({kind})", *figures, f"{values['energy'] / separate - 1:+.1%}"])
    print_table(["configuration", "ms", "mJ", "separate mJ", "difference"], rows)
    save(arguments.out, {"seconds": tuned.wall_seconds, "readings": readings, "summary": summary})


if __name__ == "__main__":
    run_benchmark(main)
